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
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.TextRules;
import dev.offprint.core.model.Type;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * An article's definition applied to a description of its table.
 *
 * @param source the table on the publisher
 * @param arrival its name, before the subscriber's engine has had its say
 * @param table the same as it arrives
 */
public record Cut(Table source, Definition definition, Name arrival, Drift drift, Table table) {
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
        return of(source, definition, arrival, Drift.NONE, findings);
    }

    public static Cut of(Table source, Definition definition, Name arrival, Drift drift, List<Finding> findings) {
        Set<String> listed = new HashSet<>(listed(source, definition, drift, findings));
        listed.removeAll(drift.withheld());
        refuseDrift(source, listed, drift, findings);
        Engine.Publishing engine = Engines.publishing(source.engine());
        Map<String, String> types = overrides(source, definition, drift, findings);
        List<Column> columns = source.columns().stream()
                .filter(column -> listed.contains(column.name()))
                .map(column -> source.key().contains(column.name()) ? column.required() : column)
                .map(column -> column.as(arriving(column.type(), definition, engine))
                        .overridden(types.get(column.name()))
                        .named(drift.arrival(column.name())))
                .toList();
        Optional<Index> keyIndex = source.indexes().stream()
                .filter(index -> index.isAlwaysUnique() && index.columns().equals(source.key()))
                .findFirst();
        List<Index> indexes = source.indexes().stream()
                .filter(index -> (listed.containsAll(index.uses())
                                && (definition.indexes() || index.role() == Index.Role.PRIMARY_KEY))
                        || keyIndex.equals(Optional.of(index)))
                .map(index -> index.within(listed)
                        .over(drift::arrival)
                        .named(indexName(index.name(), source.name().name(), arrival.name())))
                .toList();
        Cut cut = new Cut(
                source,
                definition,
                arrival,
                drift,
                new Table(
                        source.engine(),
                        source.name(),
                        columns,
                        source.key().stream().map(drift::arrival).toList(),
                        indexes));
        try {
            var unused = cut.filter();
        } catch (ReplicationException e) {
            findings.add(
                    Finding.problem("the filter of table " + source.name() + " can't be used: " + e.message(), null));
            return new Cut(source, Definition.WHOLE, arrival, Drift.NONE, source);
        }
        return cut;
    }

    private static void refuseDrift(Table source, Set<String> listed, Drift drift, List<Finding> findings) {
        String remedy = "`offprint reinitialize` copies the table as it is now";
        source.key().stream()
                .filter(drift.withheld()::contains)
                .forEach(column -> findings.add(Finding.problem(
                        "the key of table %s has got column %s, which `ddl.add: ignore` keeps from the subscriber"
                                .formatted(source.name(), column),
                        remedy)));
        drift.names().values().stream()
                .filter(name -> listed.contains(name) && !drift.names().containsKey(name))
                .forEach(name -> findings.add(Finding.problem(
                        "table %s has got a column %s, and under `ddl.modify: ignore` another still has that name at the subscriber"
                                .formatted(source.name(), name),
                        remedy)));
    }

    private static Set<String> listed(Table source, Definition definition, Drift drift, List<Finding> findings) {
        List<String> names = definition.columns();
        if (names == null) {
            return source.columns().stream().map(Column::name).collect(toSet());
        }
        Set<String> listed = new HashSet<>();
        for (String name :
                names.stream().filter(each -> !drift.absent().contains(each)).toList()) {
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

    private static Map<String, String> overrides(
            Table source, Definition definition, Drift drift, List<Finding> findings) {
        Map<String, String> types = new HashMap<>();
        Map<String, String> given = new LinkedHashMap<>(definition.types());
        given.keySet().removeAll(drift.absent());
        given.forEach((name, type) -> source.columnInAnyCase(name)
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

    /** Whether a column of the publisher arrives. */
    public boolean publishes(String column) {
        return drift.source(drift.arrival(column)).equals(column)
                && !drift.withheld().contains(column)
                && table.column(drift.arrival(column)).isPresent();
    }

    /** The publisher's column for one that arrives. */
    public Column sourceOf(String column) {
        return source.column(drift.source(column)).orElseThrow();
    }

    /** Whether some rows or columns don't arrive. */
    public boolean isPartial() {
        return definition.where() != null
                || definition.columns() != null
                || !drift.withheld().isEmpty();
    }

    /** For a destination that is still built to another description. */
    public Cut arrivingAs(Table built) {
        return new Cut(source, definition, arrival, drift, built);
    }

    /** For a destination that is still as an earlier cut left it, given the names that this one's columns had in that. */
    public Cut builtLike(Cut earlier, Map<String, String> formerNames) {
        Map<String, String> builtAs = new TreeMap<>();
        formerNames.forEach(
                (name, former) -> builtAs.put(name, earlier.drift.builtAs().getOrDefault(former, former)));
        builtAs.entrySet()
                .removeIf(entry -> entry.getKey().equals(entry.getValue())
                        || earlier.table.column(entry.getValue()).isEmpty());
        return new Cut(source, definition, arrival, drift.builtAs(builtAs), earlier.table);
    }

    /** Without what {@link #builtLike} did, or a pending snapshot. */
    public Cut fresh() {
        return of(source, definition, arrival, drift.pending(false), new ArrayList<>());
    }

    public Cut inEdition(int edition) {
        return new Cut(source, definition.inEdition(edition), arrival, drift, table);
    }

    public Cut pending(boolean now) {
        return new Cut(source, definition, arrival, drift.pending(now), table);
    }

    public Cut renamed(Name name) {
        return new Cut(source.named(name), definition, name, drift, table.named(name));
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
                .allMatch(field -> publishes(field.name()) && !drift.names().containsKey(field.name()));
    }

    public Demand demand() {
        List<String> read = filter().stream()
                .flatMap(filter -> filter.columns().stream())
                .map(Field::name)
                .toList();
        List<String> columns = Stream.of(
                        table.fieldNames().stream().map(drift::source), read.stream(), drift.absent().stream())
                .flatMap(names -> names)
                .distinct()
                .toList();
        // A row that enters the filter is inserted whole, so even a filter on the key needs the old large values.
        boolean oldRows = definition.where() != null
                && !(source.key().containsAll(read)
                        && table.fields().stream()
                                .allMatch(field -> table.key().contains(field.name())
                                        || ALWAYS_SMALL.contains(field.type().kind())));
        return new Demand(source.name(), definition.columns() == null ? null : columns, oldRows);
    }

    /** A description of its table, with only the columns that the article and its filter read. */
    public Table needed(Table described) {
        return demand().needed(described);
    }

    /** The article of the table that some rows of the log show; itself if it can't be made of that. */
    public Cut asLogged(Layout layout) {
        Table known = source();
        List<Column> columns = layout.fields().stream()
                .map(field -> known.column(field.name())
                        .map(column -> column.as(field.type()))
                        .orElse(Column.stored(field.name(), field.type(), true, null, TextRules.UNKNOWN)))
                .toList();
        List<String> key =
                columns.stream().map(Column::name).toList().containsAll(known.key()) ? known.key() : List.of();
        List<Finding> findings = new ArrayList<>();
        Cut logged =
                of(new Table(known.engine(), known.name(), columns, key, List.of()), definition(), arrival(), findings);
        return findings.isEmpty() ? logged : this;
    }
}
