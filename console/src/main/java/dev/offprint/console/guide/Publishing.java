package dev.offprint.console.guide;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.offprint.console.edit.Entries;
import dev.offprint.console.edit.Key;
import dev.offprint.console.web.Fields;
import dev.offprint.console.web.Form;
import dev.offprint.console.web.Links;
import dev.offprint.console.web.Routes;
import dev.offprint.console.web.Visit;
import dev.offprint.core.Json;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Finding;
import dev.offprint.service.access.Role;
import dev.offprint.service.config.Declaration;
import dev.offprint.service.config.Mistake;
import dev.offprint.service.design.Preview;
import dev.offprint.service.design.Tables;
import dev.offprint.service.operations.Declaring;
import dev.offprint.service.operations.Designing;
import dev.offprint.service.operations.Operation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps that make or change a publication: its tables, and then their rows and columns. */
public final class Publishing {
    public static final String TABLES = "/publications/guide/tables";
    public static final String ROWS = "/publications/guide/rows";
    private static final String EVERY_TABLE = "*";

    /** A box to tick. */
    public record Option(
            Draft article, boolean ticked, @Nullable Finding obstacle) {}

    public record Ticking(Form form, List<String> publishers, List<Option> options) {}

    /** With the previews by their articles' numbers. */
    public record Shaping(Form form, List<Draft> articles, Map<Integer, Preview.Rows> previews, List<String> servers) {}

    private final Visit visit;
    private final Map<Integer, Preview.Rows> previews = new HashMap<>();
    private Form form;

    private Publishing(Visit visit) {
        this.visit = visit;
        form = visit.form();
        visit.backTo("/publications");
    }

    public static void mount(Routes routes) {
        routes.get(TABLES, Role.OWNER, visit -> new Publishing(visit).begin());
        routes.post(ROWS, Role.OWNER, visit -> new Publishing(visit).step());
    }

    private void begin() {
        List<Draft> ticked = List.of();
        if (form.has("edit")) {
            Declaration old = edited();
            form = form.with("name", old.name())
                    .with("server", Entries.text(old, "server"))
                    .with("restricted_to", Key.texts(old.keys().path("restricted_to")));
            if (old.keys().has("restricted_to") && !form.has("restricted_to")) {
                form = form.with("closed", "true");
            }
            ticked = Draft.in(old);
        }
        tick(ticked);
    }

    private Declaration edited() {
        return visit.call(Declaring.PUBLICATIONS.get(), new Operation.Named(form.exact("edit")));
    }

    private void tick(List<Draft> ticked) {
        List<String> publishers = visit.call(Designing.PUBLISHERS);
        if (!form.has("server") && publishers.size() == 1) {
            form = form.with("server", publishers.get(0));
        }
        List<Option> options = new ArrayList<>();
        if (form.has("server")) {
            try {
                List<Tables.Offer> offers =
                        new ArrayList<>(visit.call(Designing.TABLES, new Operation.Named(server())));
                offers.add(new Tables.Offer(EVERY_TABLE, null));
                ticked.forEach(article -> options.add(new Option(article, true, null)));
                offers.stream()
                        .filter(offer -> ticked.stream()
                                .noneMatch(article -> article.table().equals(offer.table())))
                        .forEach(offer -> options.add(new Option(Draft.of(offer.table()), false, offer.obstacle())));
                options.sort(
                        Comparator.comparing((Option option) -> option.article().isPattern())
                                .thenComparing(option -> option.article().table()));
            } catch (ReplicationException e) {
                form = form.refusing("server", e);
            }
        }
        visit.about(form).show("tables", new Ticking(form, publishers, options));
    }

    private String server() {
        return form.exact("server");
    }

    private void step() {
        List<Draft> articles = articles();
        if (articles.isEmpty()) {
            form = form.refusing("article", "tick at least one table");
        }
        if (articles.isEmpty() || form.has("back")) {
            tick(articles);
            return;
        }
        for (int i = 0; i < articles.size(); i++) {
            Draft article = articles.get(i);
            form = article.fill(form, i);
            boolean wanted = form.has("preview", String.valueOf(i))
                    || (form.has("preview", "filtered") && article.where() != null);
            if (wanted
                    || (form.has("save")
                            && !article.parts().isEmpty()
                            && article.keys().size() > 1)) {
                preview(article, i, wanted);
            }
        }
        if (!form.has("save") || form.isRefused() || !save(articles)) {
            visit.about(form)
                    .show("rows", new Shaping(form, articles, previews, Entries.names(visit, Declaring.SERVERS)));
        }
    }

    private List<Draft> articles() {
        List<Draft> carried = form.all("article").stream()
                .map(json -> Draft.of(Json.read(json, JsonNode.class)))
                .toList();
        Map<String, List<Tables.Part>> parts = visit
                .call(
                        Designing.COLUMNS,
                        new Designing.Describing(
                                server(), carried.stream().map(Draft::table).toList()))
                .stream()
                .collect(toMap(Tables.Described::table, Tables.Described::columns));
        return IntStream.range(0, carried.size())
                .mapToObj(i -> new Draft(
                                carried.get(i).keys(),
                                parts.getOrDefault(carried.get(i).table(), List.of()))
                        .edited(form, i))
                .toList();
    }

    /** Without rows, it only finds out whether the filter can be used. */
    private void preview(Draft article, int number, boolean withRows) {
        if (article.keys().has("columns") && article.columns().isEmpty()) {
            form = form.refusing("columns." + number, "tick at least one column");
            return;
        }
        try {
            Preview.Rows rows = visit.call(
                    Designing.PREVIEW,
                    new Designing.Previewing(
                            server(), article.table(), article.columns(), article.where(), withRows ? null : 0));
            if (withRows) {
                previews.put(number, rows);
            }
        } catch (ReplicationException e) {
            form = form.refusing(
                    (article.where() == null || e.message().contains("`columns`") ? "columns." : "where.") + number, e);
        }
    }

    private boolean save(List<Draft> articles) {
        String name = form.has("edit") ? form.exact("edit") : form.text("name");
        if (!form.has("edit") && Entries.names(visit, Declaring.PUBLICATIONS).contains(name)) {
            form = form.refusing("name", "there is a publication " + name + " already");
            return false;
        }
        ObjectNode keys = JsonNodeFactory.instance.objectNode().put("server", server());
        List<Draft> before = form.has("edit") ? Draft.in(edited()) : List.of();
        keys.putArray("articles")
                .addAll(articles.stream()
                        .map(article -> written(article, articles, before))
                        .toList());
        if (form.has("closed") || !form.all("restricted_to").isEmpty()) {
            keys.set("restricted_to", Key.array(form.all("restricted_to")));
        }
        try {
            visit.call(Declaring.PUBLICATIONS.put(), new Declaring.Keys(name, keys));
        } catch (ReplicationException e) {
            // A mistake's path doesn't say which item of a list it is in.
            boolean misnamed = Mistake.behind(e)
                    .filter(mistake -> mistake.path().endsWith(".as"))
                    .isPresent();
            for (int i = 0; i < articles.size(); i++) {
                if (misnamed && form.has("as." + i)) {
                    form = form.refusing("as." + i, e);
                }
            }
            if (!form.isRefused()) {
                form = form.refusing(Fields.ofEntry(e, "publications." + name, List.of("restricted_to")), e);
            }
            return false;
        }
        visit.done(
                List.of("saved publication " + name),
                form.has("edit") ? "/publications" : Links.with(Subscribing.SUBSCRIBERS, "publication", name));
        return true;
    }

    /** A pattern must not publish the whole of what is ticked beside it, unless the two were like that before. */
    private static JsonNode written(Draft article, List<Draft> all, List<Draft> before) {
        Predicate<Draft> isOld = draft -> before.stream().anyMatch(draft::isLike);
        List<String> named = all.stream()
                .filter(each -> article.covers(each) && !(isOld.test(article) && isOld.test(each)))
                .map(Draft::table)
                .toList();
        if (named.isEmpty()) {
            return article.written();
        }
        return article.keys()
                .deepCopy()
                .set(
                        "exclude",
                        Key.array(Stream.concat(Key.texts(article.keys().path("exclude")).stream(), named.stream())
                                .distinct()
                                .toList()));
    }
}
