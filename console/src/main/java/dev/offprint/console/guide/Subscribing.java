package dev.offprint.console.guide;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.offprint.console.edit.Entries;
import dev.offprint.console.edit.Key;
import dev.offprint.console.web.Choice;
import dev.offprint.console.web.Fields;
import dev.offprint.console.web.Form;
import dev.offprint.console.web.Links;
import dev.offprint.console.web.Routes;
import dev.offprint.console.web.Visit;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Finding;
import dev.offprint.service.Check;
import dev.offprint.service.Status;
import dev.offprint.service.access.Role;
import dev.offprint.service.config.Declaration;
import dev.offprint.service.operations.Declaring;
import dev.offprint.service.operations.Designing;
import dev.offprint.service.operations.Operation;
import dev.offprint.service.operations.Pulling;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The steps that push a publication to subscribers, or pull one: the choices, and a review of what they would do. */
public final class Subscribing {
    public static final String SUBSCRIBERS = "/subscriptions/guide/subscribers";
    public static final String REVIEW = "/subscriptions/guide/review";

    /** What a subscription can be told, with what most leave alone last. */
    public static final List<Key> OPTIONS = List.of(
            Key.of("deliver", "Delivery", Key.Kind.ONE)
                    .or("", "What suits the server")
                    .or("rows", "Rows, into tables")
                    .or("events", "Events, one for each change")
                    .or("tracking", "Change tracking, by version")
                    .hint("A database gets rows by default, and Kafka or a folder events."),
            Key.of("sync", "First synchronization", Key.Kind.ONE)
                    .or("", "Automatic: copy the tables now")
                    .or("manual", "Manual: write files that I load")
                    .or("none", "None: the rows are there already")
                    .or("refresh", "Refresh: only snapshots, and no log"),
            Key.of("existing", "If a table there holds rows", Key.Kind.ONE)
                    .or("", "Stop, and touch nothing")
                    .or("keep", "Keep its rows")
                    .or("truncate", "Truncate it")
                    .or("delete", "Delete its rows")
                    .or("drop", "Drop it, and create it anew"),
            Key.of("ddl.mode", "Schema changes", Key.Kind.ONE)
                    .or("", "As the distributor's default")
                    .or("automatic", "Follow them at once")
                    .or("on-demand", "Wait for my word")
                    .or("off", "Never alter the subscriber"),
            Key.of("distribution.schedule", "Deliver changes", Key.Kind.CODE)
                    .example("continuous")
                    .hint("Or an interval, as in `10m`, or cron, as in `0 3 * * *`."),
            Key.of("schedule", "Take snapshots", Key.Kind.CODE)
                    .example("at once")
                    .hint("When the first one is taken, or each one of a refresh."),
            action("ddl.add", "Added columns"),
            action("ddl.drop", "Dropped columns"),
            action("ddl.modify", "Changed names, types and keys"),
            Key.of("validate", "Validate", Key.Kind.CODE).example("on-demand"),
            Key.of("articles", "Only these articles", Key.Kind.LIST).example("all"),
            Key.of("agent", "Distribution agent", Key.Kind.ONE)
                    .or("", "Shared with others from this publisher")
                    .or("independent", "Its own"),
            Key.of("protect", "Refuse others' writes to its tables", Key.Kind.FLAG),
            Key.of("pass_over", "Pass over these errors", Key.Kind.MANY)
                    .or("duplicate-key", "A duplicate key")
                    .or("missing-row", "A missing row")
                    .hint("The subscriber may then differ from the publisher."),
            Key.of("events.before", "Events: the row before an update", Key.Kind.ONE)
                    .or("", "As the distributor's default")
                    .or("combined", "In the same event")
                    .or("separate", "In an event of its own")
                    .or("none", "Left out"),
            Key.of("events.times", "Events: times", Key.Kind.ONE)
                    .or("", "As the distributor's default")
                    .or("iso", "As ISO 8601 text")
                    .or("epoch", "As numbers"),
            Key.of("events.prefix", "Events: prefix of topics or files", Key.Kind.CODE)
                    .example("the subscription's name"),
            Key.of("events.partitions", "Events: partitions of a new topic", Key.Kind.CODE)
                    .example("the broker's"),
            Key.of("events.file_size", "Events: size of a file", Key.Kind.CODE).example("256MB"),
            Key.of("events.table", "Events: log table in a database", Key.Kind.CODE)
                    .example("Offprint's own"),
            Key.of("events.procedure", "Events: procedure to call instead", Key.Kind.CODE)
                    .hint("Only an admin can set it."),
            Key.of("tracking.retention", "Tracking: keep changes for", Key.Kind.CODE)
                    .example("2d"),
            Key.of("tracking.cleanup", "Tracking: older changes", Key.Kind.ONE)
                    .or("", "Delete them")
                    .or("false", "Keep them"),
            Key.of("tracking.columns", "Tracking: an update's columns", Key.Kind.ONE)
                    .or("", "Name those that changed")
                    .or("false", "Don't name them"));

    public static final int USUAL_OPTIONS = 6;

    public record Choosing(Form form, List<String> distributors, List<Choice> publications, List<String> servers) {}

    /** One subscription that would be made. */
    public record Plan(String name, String server, Check.Report report) {}

    public record Review(Form form, List<Plan> plans) {
        public boolean isSound() {
            return plans.stream().allMatch(plan -> plan.report().ok());
        }

        /** The plans as one, in which what they share on the publisher is said once. */
        public Check.Report report() {
            Map<String, Set<Finding>> found = new LinkedHashMap<>();
            plans.stream()
                    .flatMap(plan -> plan.report().servers().stream())
                    .forEach(server -> found.computeIfAbsent(server.server(), name -> new LinkedHashSet<>())
                            .addAll(server.findings()));
            return new Check.Report(
                    isSound(),
                    found.entrySet().stream()
                            .map(server -> new Check.OfServer(server.getKey(), List.copyOf(server.getValue())))
                            .toList());
        }

        public boolean destroys() {
            return form.text("existing").matches("truncate|delete|drop");
        }

        public List<String> carried() {
            return Stream.concat(
                            Stream.of("distributor", "publication", "server", "name"),
                            OPTIONS.stream().map(Key::name))
                    .toList();
        }
    }

    private final Visit visit;
    private Form form;

    private Subscribing(Visit visit) {
        this.visit = visit;
        form = visit.form();
    }

    private static Key action(String name, String label) {
        return Key.of(name, label, Key.Kind.ONE)
                .or("", "As the distributor's default")
                .or("perform", "Follow")
                .or("ignore", "Ignore");
    }

    public static void mount(Routes routes) {
        routes.get(SUBSCRIBERS, Role.OWNER, visit -> new Subscribing(visit).choose());
        routes.post(REVIEW, Role.OWNER, visit -> new Subscribing(visit).step());
    }

    private void choose() {
        List<Choice> publications = publications();
        List<String> servers = visit.call(Declaring.SERVERS.list()).stream()
                .filter(server -> visit.caller().manages(server.name()) && !Entries.flag(server, "pull"))
                .map(Declaration::name)
                .toList();
        visit.about(form)
                .show(
                        "subscribers",
                        new Choosing(form, Entries.names(visit, Declaring.DISTRIBUTORS), publications, servers));
    }

    private List<Choice> publications() {
        if (form.has("distributor")) {
            try {
                return visit.call(Pulling.PUBLICATIONS, new Operation.Named(form.exact("distributor"))).stream()
                        .map(each -> new Choice(each.name(), each.name() + ": " + String.join(", ", each.articles())))
                        .toList();
            } catch (ReplicationException e) {
                form = form.refusing(Form.WHOLE, e);
                return List.of();
            }
        }
        return visit.call(Declaring.PUBLICATIONS.list()).stream()
                .map(each -> new Choice(each.name(), each.name() + ", from " + Entries.text(each, "server")))
                .toList();
    }

    private void step() {
        if (!form.has("back") && !form.has("server")) {
            form = form.refusing("server", "tick at least one subscriber");
        }
        if (form.has("back") || form.isRefused()) {
            choose();
            return;
        }
        Set<String> taken =
                visit.subscriptions().stream().map(Status.OfSubscription::name).collect(toSet());
        form.all("server").stream()
                .map(this::name)
                .filter(taken::contains)
                .findFirst()
                .ifPresent(name -> form =
                        form.refusing("name", "there is a subscription " + name + " already; give another name"));
        List<Plan> plans = new ArrayList<>();
        List<String> made = new ArrayList<>();
        for (String server : form.isRefused() ? List.<String>of() : form.all("server")) {
            Declaring.Keys keys = new Declaring.Keys(name(server), keys(server));
            try {
                if (form.has("confirm")) {
                    made.add(visit.call(Declaring.SUBSCRIPTIONS.put(), keys).name());
                } else {
                    plans.add(new Plan(keys.name(), server, visit.call(Designing.PLAN, keys)));
                }
            } catch (ReplicationException e) {
                List<String> fields = Stream.concat(
                                Stream.of("server", "publication"),
                                OPTIONS.stream().map(Key::name))
                        .toList();
                form = form.refusing(
                        Fields.ofEntry(e, "subscriptions." + keys.name(), fields),
                        made.isEmpty() ? e : e.during("made " + String.join(", ", made) + ", but not the rest"));
                break;
            }
        }
        if (form.isRefused()) {
            choose();
        } else if (made.isEmpty()) {
            visit.show("review", new Review(form, plans));
        } else {
            visit.done(
                    made.stream().map(name -> "made subscription " + name).toList(),
                    made.size() == 1 ? Links.to("/subscriptions", made.get(0)) : "/");
        }
    }

    private String name(String server) {
        return form.has("name") && form.all("server").size() == 1
                ? form.text("name")
                : requireNonNullElse(form.given("name"), form.exact("publication")) + "_" + server;
    }

    private ObjectNode keys(String server) {
        ObjectNode keys = JsonNodeFactory.instance.objectNode();
        if (form.has("distributor")) {
            keys.put("distributor", form.exact("distributor"));
        }
        keys.put("publication", form.exact("publication")).put("server", server);
        OPTIONS.forEach(key -> key.write(form, keys));
        return keys;
    }
}
