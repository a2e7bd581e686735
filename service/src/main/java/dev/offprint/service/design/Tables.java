package dev.offprint.service.design;

import static java.util.stream.Collectors.toMap;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.ArticlePattern;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A publisher's tables, under the names that an article takes. */
public record Tables(Server server, Publisher publisher, Inventory inventory) {
    /** With why its changes can't be published, if they can't. */
    public record Offer(String table, @Nullable Finding obstacle) {}

    public record Described(String table, List<Part> columns) {}

    public record Part(String name, String type, boolean key) {}

    public static <T> T ask(Server server, Lifetime lifetime, Function<Tables, T> question) {
        try (Publisher publisher = Engines.publisher(server, lifetime)) {
            return question.apply(new Tables(server, publisher, publisher.inventory()));
        }
    }

    public List<Offer> offers() {
        return inventory.candidates().stream()
                .filter(each -> !each.partition() && each.copyable() != Publisher.Copyable.NO)
                .map(each -> new Offer(pattern(each.name()), each.obstacle()))
                .sorted(Comparator.comparing(Offer::table))
                .toList();
    }

    private static String pattern(Name table) {
        return (table.inDefaultSchema() ? "" : part(table.schema()) + ".") + part(table.name());
    }

    private static String part(String name) {
        return name.matches("[^\".*]+") && name.equals(name.strip()) ? name : '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Of those that name one table. */
    public List<Described> describe(List<String> patterns) {
        Map<String, Name> names = new LinkedHashMap<>();
        patterns.forEach(pattern -> find(pattern).ifPresent(name -> names.put(pattern, name)));
        Map<Name, Table> tables =
                publisher.describe(Set.copyOf(names.values())).stream().collect(toMap(Table::name, table -> table));
        return names.entrySet().stream()
                .flatMap(named -> Stream.ofNullable(tables.get(named.getValue()))
                        .map(table -> new Described(
                                named.getKey(),
                                table.columns().stream()
                                        .map(column -> new Part(
                                                column.name(),
                                                column.type().label(),
                                                table.key().contains(column.name())))
                                        .toList())))
                .toList();
    }

    Table table(String pattern) {
        return find(pattern)
                .flatMap(name -> publisher.describe(List.of(name)).stream().findFirst())
                .orElseThrow(
                        () -> ReplicationException.usage("server \"" + server + "\" has no table \"" + pattern + "\""));
    }

    private Optional<Name> find(String text) {
        ArticlePattern pattern = new ArticlePattern(text);
        List<Publisher.Candidate> matches =
                pattern.select(inventory.candidates(), Publisher.Candidate::name, inventory.defaultSchema());
        return matches.size() == 1 && !pattern.isWildcard()
                ? Optional.of(matches.get(0).name())
                : Optional.empty();
    }
}
