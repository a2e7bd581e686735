package dev.offprint.core.article;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Definition;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Engine;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.filter.Filter;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Index;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * An article's definition applied to a description of its table.
 *
 * @param source the table on the publisher
 * @param table the same as it arrives
 */
public record Cut(Table source, Definition definition, Table table) {
    private static final Set<Type.Kind> ALWAYS_SMALL = EnumSet.of(
            Type.Kind.BOOLEAN,
            Type.Kind.INTEGER,
            Type.Kind.FLOAT,
            Type.Kind.DATE,
            Type.Kind.TIME,
            Type.Kind.TIMESTAMP,
            Type.Kind.INSTANT,
            Type.Kind.UUID);

    /** Adds to the findings what is wrong with the definition; the result is then of no use. */
    public static Cut of(Table source, Definition definition, Name arrival, List<Finding> findings) {
        Set<String> listed = listed(source, definition, findings);
        Engine.Publishing engine = Engines.publishing(source.engine());
        Map<String, String> types = overrides(source, definition, findings);
        List<Column> columns = source.columns().stream()
                .filter(column -> listed.contains(column.name()))
                .map(column -> source.key().contains(column.name()) ? column.required() : column)
                .map(column ->
                        column.as(arriving(column.type(), definition, engine)).overridden(types.get(column.name())))
                .toList();
        Optional<Index> keyIndex = source.indexes().stream()
                .filter(index -> index.isAlwaysUnique() && index.columns().equals(source.key()))
                .findFirst();
        List<Index> indexes = source.indexes().stream()
                .filter(index -> (listed.containsAll(index.uses())
                                && (definition.indexes() || index.role() == Index.Role.PRIMARY_KEY))
                        || keyIndex.equals(Optional.of(index)))
                .map(index -> index.within(listed)
                        .named(indexName(index.name(), source.name().name(), arrival.name())))
                .toList();
        Cut cut =
                new Cut(source, definition, new Table(source.engine(), source.name(), columns, source.key(), indexes));
        try {
            var unused = cut.filter();
        } catch (ReplicationException e) {
            findings.add(
                    Finding.problem("the filter of table " + source.name() + " can't be used: " + e.message(), null));
            return new Cut(source, Definition.WHOLE, source);
        }
        return cut;
    }

    private static Set<String> listed(Table source, Definition definition, List<Finding> findings) {
        List<String> names = definition.columns();
        if (names == null) {
            return source.columns().stream().map(Column::name).collect(toSet());
        }
        Set<String> listed = new HashSet<>();
        for (String name : names) {
            source.columnInAnyCase(name)
                    .ifPresentOrElse(
                            column -> listed.add(column.name()),
                            () -> findings.add(Finding.problem(
                                    "table " + source.name() + " has no column " + name,
                                    "correct the article's `columns`")));
        }
        List<String> absent =
                source.key().stream().filter(column -> !listed.contains(column)).toList();
        if (!absent.isEmpty()) {
            findings.add(Finding.problem(
                    "the column list of table " + source.name() + " must hold its key",
                    "add " + String.join(", ", absent) + " to `columns`"));
        } else if (source.fields().stream().noneMatch(field -> listed.contains(field.name()))) {
            findings.add(Finding.problem(
                    "the column list of table " + source.name() + " holds no stored column", "add one to `columns`"));
        }
        return listed;
    }

    private static Map<String, String> overrides(Table source, Definition definition, List<Finding> findings) {
        Map<String, String> types = new HashMap<>();
        definition
                .types()
                .forEach((name, type) -> source.columnInAnyCase(name)
                        .ifPresentOrElse(
                                column -> types.put(column.name(), type),
                                () -> findings.add(Finding.problem(
                                        "table " + source.name() + " has no column " + name,
                                        "correct the article's `types`"))));
        return types;
    }

    private static Type arriving(Type type, Definition definition, Engine.Publishing engine) {
        Type plain = definition.baseTypes() ? engine.baseType(type) : type;
        // A padded type would put the blanks back.
        return definition.blanks() == Definition.Blanks.STRIP
                        && plain.base() instanceof Type.Scalar scalar
                        && scalar.isPadded()
                ? engine.varyingText(scalar.size())
                : plain;
    }

    /** One table may arrive twice in one schema, where no two indexes may share a name. */
    private static String indexName(String index, String table, String arrival) {
        return arrival.equals(table)
                ? index
                : arrival + (index.startsWith(table + "_") ? index.substring(table.length()) : "_" + index);
    }

    /** Parses the filter anew. */
    public Optional<Filter> filter() {
        return Optional.ofNullable(definition.where()).map(where -> Filter.parse(where, source));
    }

    /** The filter, if the subscriber has all that it reads, unchanged. */
    public Optional<Filter> subscribersFilter() {
        return filter().filter(this::isPublished)
                .filter(filter -> definition.blanks() == Definition.Blanks.KEEP
                        || filter.columns().stream()
                                .allMatch(field -> !(field.type().base() instanceof Type.Scalar scalar)
                                        || scalar.kind() != Type.Kind.TEXT
                                        || scalar.isPadded()));
    }

    /** Whether the subscriber has all that the filter reads, but with other blanks. */
    public boolean blursFilter() {
        return subscribersFilter().isEmpty()
                && filter().filter(this::isPublished).isPresent();
    }

    private boolean isPublished(Filter filter) {
        return filter.columns().stream()
                .allMatch(field -> table.column(field.name()).isPresent());
    }

    public Demand demand() {
        List<String> read = filter().stream()
                .flatMap(filter -> filter.columns().stream())
                .map(Field::name)
                .toList();
        List<String> columns = Stream.concat(table.fields().stream().map(Field::name), read.stream())
                .distinct()
                .toList();
        // A row that enters the filter is inserted whole, so even a filter on the key needs the large values of the old
        // row.
        boolean oldRows = definition.where() != null
                && !(source.key().containsAll(read)
                        && table.fields().stream()
                                .allMatch(field -> source.key().contains(field.name())
                                        || ALWAYS_SMALL.contains(field.type().kind())));
        return new Demand(source.name(), definition.columns() == null ? null : columns, oldRows);
    }
}
