package dev.offprint.postgres.subscriber;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.engine.TableWriter;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import dev.offprint.jdbc.Sql;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The text of the statements that write one article to one table. Fields are known by their place in its rows. */
final class Statements {
    /**
     * A statement and the fields that fill its parameters: first some of the new row, then some of the old.
     *
     * @param scans whether it has no index to use, and must be planned as a join over the whole table
     */
    record Template(String sql, int[] after, int[] before, boolean scans) {}

    private static final Set<Type.Kind> EXACT_EQUALITY = EnumSet.of(
            Type.Kind.INTEGER,
            Type.Kind.TEXT,
            Type.Kind.UUID,
            Type.Kind.DATE,
            Type.Kind.TIMESTAMP,
            Type.Kind.INSTANT,
            Type.Kind.DECIMAL);
    private static final int[] NONE = {};

    private final Destination table;
    private final List<Wire> wires;
    private final int[] all;
    private final int[] key;
    private final boolean scans;
    private final boolean ownColumns;

    Statements(Destination table, Table article, List<Wire> wires) {
        this.table = table;
        this.wires = wires;
        all = IntStream.range(0, wires.size()).toArray();
        key = article.keyFields();
        scans = key.length == 0 || !table.hasIndexWithin(article.key());
        ownColumns = table.hasOwnColumns(article);
    }

    String table() {
        return table.name();
    }

    List<Wire> wires() {
        return wires;
    }

    boolean isKeyless() {
        return key.length == 0;
    }

    TableWriter.Order order() {
        return table.watched()
                ? TableWriter.Order.VISIBLE
                : ownColumns ? TableWriter.Order.ROW_IDENTITY : TableWriter.Order.INVISIBLE;
    }

    boolean hasSameKey(Row before, Row after) {
        return key.length > 0 && before.project(key).equals(after.project(key));
    }

    Template insertRow() {
        return new Template(insertInto() + " values (" + list(all, i -> wire(i).typed("?")) + ")", all, NONE, false);
    }

    Template deleteRow() {
        return new Template("delete from " + table.only() + " t where " + rowMatch(), NONE, rowMatchFields(), false);
    }

    Template updateRow(BitSet unchanged, boolean sameKey) {
        int[] set = settable(unchanged, sameKey);
        if (IntStream.of(set).noneMatch(this::isAlwaysIdentity)) {
            return new Template(
                    "update " + table.only() + " t set " + list(set, i -> wire(i).column() + " = " + wire(i).typed("?"))
                            + " where " + rowMatch(),
                    set,
                    rowMatchFields(),
                    false);
        }
        // No UPDATE may set a column that is GENERATED ALWAYS AS IDENTITY, so the row is put back with its new values.
        int[] present = IntStream.of(all).filter(i -> !unchanged.get(i)).toArray();
        List<String> columns = table.attributes().values().stream()
                .filter(attribute -> !attribute.generated())
                .map(Destination.Attribute::name)
                .toList();
        Map<String, String> given = IntStream.of(present)
                .boxed()
                .collect(toMap(i -> wire(i).attribute().name(), i -> "u.c" + i));
        return new Template(
                "with u as (select %s), gone as (delete from %s t where %s returning t.*) insert into %s (%s) overriding system value select %s from gone, u"
                        .formatted(
                                list(present, i -> wire(i).typed("?") + " as c" + i),
                                table.only(),
                                rowMatch(),
                                table.name(),
                                Sql.quoteAll(columns),
                                columns.stream()
                                        .map(column -> given.getOrDefault(column, "gone." + Sql.quote(column)))
                                        .collect(joining(", "))),
                present,
                rowMatchFields(),
                false);
    }

    Template insertSet() {
        return new Template(checked(insertInto() + " select * from " + source(all)), all, NONE, false);
    }

    /** Empty if no statement can update these rows as a set. */
    Optional<Template> updateSet(BitSet unchanged) {
        int[] set = settable(unchanged, true);
        int[] assigned = IntStream.of(set).filter(i -> !isAlwaysIdentity(i)).toArray();
        // An identity that can't be set must be the same already; if it isn't, the count fails and the rows go one by
        // one.
        int[] compared = IntStream.concat(IntStream.of(key), IntStream.of(set).filter(this::isAlwaysIdentity))
                .distinct()
                .toArray();
        int[] sent = IntStream.concat(IntStream.of(key), IntStream.of(set))
                .distinct()
                .sorted()
                .toArray();
        return assigned.length == 0
                ? Optional.empty()
                : Optional.of(new Template(
                        checked("update %s t set %s from %s where %s"
                                .formatted(
                                        table.only(),
                                        list(assigned, i -> wire(i).column() + " = u.c" + i),
                                        source(sent),
                                        equal(compared, i -> "u.c" + i))),
                        sent,
                        NONE,
                        scans));
    }

    Template deleteSet() {
        if (key.length > 0) {
            int[] sent = IntStream.of(key).sorted().toArray();
            return new Template(
                    checked("delete from %s t using %s where %s"
                            .formatted(table.only(), source(sent), equal(key, i -> "u.c" + i))),
                    sent,
                    NONE,
                    scans);
        }
        // Of each group of equal rows, as many go as the log has deleted.
        return new Template(
                checked("""
                        delete from %1$s t using (
                          select t.tableoid, t.ctid, row_number() over (partition by w.image) <= w.copies as goes from %1$s t
                          join (select %2$s as image, count(*) as copies from %3$s group by 1) w on w.image = %4$s) found
                        where goes and t.ctid = found.ctid and t.tableoid = found.tableoid""".formatted(
                                table.only(),
                                image(i -> asStored(i, "u.c" + i)),
                                source(all),
                                image(i -> "t." + wire(i).column()))),
                all,
                NONE,
                true);
    }

    /** Whether a keyless row can be found through an index, so that deleting rows one by one beats a scan. */
    boolean findsKeylessRows() {
        Set<String> searchable = IntStream.of(searchable())
                .mapToObj(i -> wire(i).attribute())
                .filter(attribute -> !attribute.nullable())
                .map(Destination.Attribute::name)
                .collect(toSet());
        return table.indexed().stream().anyMatch(index -> !index.isEmpty() && searchable.containsAll(index));
    }

    private String insertInto() {
        return "insert into " + table.name() + " (" + list(all, i -> wire(i).column()) + ") overriding system value";
    }

    /** Its last parameter is the number of rows that it must touch. */
    private String checked(String statement) {
        return "with written as (" + statement
                + " returning 1) select offprint.fail('P0002', 'a set of rows differs from the publisher''s') from written having count(*) <> ?";
    }

    private String source(int[] fields) {
        return "(select " + list(fields, i -> wire(i).typed("unnest(?)") + " as c" + i) + ") u";
    }

    private int[] settable(BitSet unchanged, boolean sameKey) {
        int[] set = IntStream.of(all)
                .filter(i -> !unchanged.get(i) && !(sameKey && IntStream.of(key).anyMatch(k -> k == i)))
                .toArray();
        return set.length == 0 ? key : set;
    }

    private String rowMatch() {
        if (key.length > 0) {
            return equal(key, i -> wire(i).typed("?"));
        }
        // Rows are compared as text, since some types have no equality and others take 1.0 for 1.00. The plain
        // comparisons before that let an index help, and spare most rows the printing.
        String narrowing = IntStream.of(searchable())
                .mapToObj(i -> wire(i).attribute().nullable()
                        ? base(i) + " is not distinct from " + wire(i).typed("?")
                        : equal(new int[] {i}, same -> wire(i).typed("?")))
                .map(condition -> condition + " and ")
                .collect(joining());
        return "(t.ctid, t.tableoid) = (select t.ctid, t.tableoid from %s t where %s%s = %s limit 1)"
                .formatted(
                        table.only(),
                        narrowing,
                        image(i -> "t." + wire(i).column()),
                        image(i -> asStored(i, wire(i).typed("?"))));
    }

    private int[] rowMatchFields() {
        return key.length > 0
                ? key
                : IntStream.concat(IntStream.of(searchable()), IntStream.of(all))
                        .toArray();
    }

    private int[] searchable() {
        return IntStream.of(all)
                .filter(i -> wire(i).attribute().type().type().base() instanceof Type.Scalar scalar
                        && scalar.extension() == null
                        && EXACT_EQUALITY.contains(scalar.kind()))
                .toArray();
    }

    private String image(IntFunction<String> value) {
        return "row(" + list(all, value) + ")::text";
    }

    private String asStored(int field, String value) {
        return value + "::" + wire(field).attribute().declaration();
    }

    private String equal(int[] fields, IntFunction<String> value) {
        return IntStream.of(fields)
                .mapToObj(i -> base(i) + " " + equalsOperator(i) + " " + value.apply(i))
                .collect(joining(" and "));
    }

    /** The column as its base type, since a domain over an enum has no equality of its own. */
    private String base(int field) {
        return wire(field).typed("t." + wire(field).column());
    }

    private String equalsOperator(int field) {
        Name extension =
                wire(field).attribute().type().type().base() instanceof Type.Scalar scalar ? scalar.extension() : null;
        return extension == null ? "=" : "operator(" + Sql.quote(extension.schema()) + ".=)";
    }

    private boolean isAlwaysIdentity(int field) {
        return wire(field).attribute().alwaysIdentity();
    }

    private Wire wire(int field) {
        return wires.get(field);
    }

    private static String list(int[] fields, IntFunction<String> text) {
        return IntStream.of(fields).mapToObj(text).collect(joining(", "));
    }
}
