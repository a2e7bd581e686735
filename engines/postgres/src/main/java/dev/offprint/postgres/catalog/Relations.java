package dev.offprint.postgres.catalog;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.offprint.core.model.Name;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Quoting;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads {@link Relation}s. It locks no user's table, so it never waits for one and nobody waits for it. */
public final class Relations {
    /** An index's key columns, in order; empty if one is an expression. Needs {@code pg_index i}. */
    public static final String INDEX_COLUMNS = """
            array(select attname from unnest(i.indkey::int2[]) with ordinality k(number, place)
              join pg_attribute on attrelid = i.indrelid and attnum = number
              where place <= i.indnkeyatts and i.indexprs is null order by place)""";

    /** Picks from {@code pg_index i} those that tell rows apart at every moment, the best first. */
    static final String KEYS_IN_ORDER = """
            i.indisunique and i.indisvalid and i.indimmediate and not i.indisexclusion and i.indpred is null and i.indexprs is null
                and not exists (select from pg_attribute where attrelid = i.indrelid and attnum = any((i.indkey::int2[])[0:i.indnkeyatts - 1])
                                and (not attnotnull or attgenerated <> ''))
            order by i.indisreplident desc, i.indisprimary desc, i.indnkeyatts, i.indexrelid""";

    private static final String KEYS =
            "select i.indrelid, i.indisprimary, i.indisreplident, %s as columns from pg_index i where i.indrelid = any(?::int8[]::oid[]) and %s"
                    .formatted(INDEX_COLUMNS, KEYS_IN_ORDER);

    // Attaching a table updates the rows of all its columns, while those of its system columns stay as created.
    private static final String MEMBERS = """
            with recursive tree(root, oid, born, attachments) as (
              select o, o, true, '' from unnest(?::int8[]::oid[]) o
              union all
              select root, inhrelid, born and relfilenode in (0, inhrelid) and exists (select from pg_attribute own, pg_attribute system
                  where own.attrelid = inhrelid and own.attnum > 0 and system.attrelid = inhrelid and system.attnum = -1
                    and own.xmin = system.xmin and own.cmin = system.cmin and not own.attislocal),
                attachments || ' ' || link.xmin
              from tree join pg_inherits link on inhparent = tree.oid and not inhdetachpending
              join pg_class on pg_class.oid = inhrelid and relispartition),
            publication as (select oid, xmin::text as version from pg_publication where pubname = ?)
            select root, c.oid, nspname, relname, relkind, relkind = 'r' and relpersistence = 'p' as logged, relfilenode, relreplident,
                   relispartition, relnatts, case when c.oid = root then md5(concat(
                       (select string_agg(concat(attnotnull, attcollation), ',' order by attnum) from pg_attribute where attrelid = c.oid),
                       (select string_agg(concat(indexrelid, indexrelid::regclass, indisvalid, indisprimary, indimmediate), ',' order by indexrelid)
                        from pg_index where indrelid = c.oid),
                       (select count(*) from pg_constraint where conrelid = c.oid and contype = 'u'))) else '' end as rules,
              (select md5(string_agg(xmin::text, ',' order by attnum)) from pg_attribute
               where attrelid = c.oid and attnum > 0) as versions,
              array(select r.oid::int8 from pg_publication_rel r
                where prpubid = (select oid from publication)
                  and prrelid = any(array(select relid::oid from pg_partition_ancestors(c.oid)) || c.oid) order by 1) as memberships,
              born, attachments, coalesce((select version from publication), '') as version,
              not pg_has_role(relowner, 'usage') or exists (
                select from pg_publication_rel where prpubid = (select oid from publication) and prrelid = c.oid) as listed
            from tree join pg_class c using (oid) join pg_namespace n on n.oid = relnamespace order by c.oid""";

    private static final String ATTRIBUTES = """
            select attrelid, attnum, attname, atttypid, atttypmod, attgenerated from pg_attribute
            where attrelid = any(?::int8[]::oid[]) and attnum > 0 and not attisdropped order by attrelid, attnum""";

    private record Key(boolean primary, boolean identity, List<String> columns) {}

    private record Member(
            long root, boolean partitioned, boolean partition, int numbered, String rules, Relation.Leaf leaf) {}

    private Relations() {}

    /** Those of the named tables that exist. */
    public static List<Relation> named(Sql sql, Collection<Name> names, String publication) {
        List<Long> oids = sql.list(
                """
                select c.oid from unnest(?::text[], ?::text[]) wanted(schema, name)
                join pg_namespace n on nspname = wanted.schema::name
                join pg_class c on relnamespace = n.oid and relname = wanted.name::name""",
                row -> row.getLong(1),
                names.stream()
                        .map(name -> name.inDefaultSchema() ? Quoting.PUBLIC : name.schema())
                        .toArray(String[]::new),
                names.stream().map(Name::name).toArray(String[]::new));
        return read(sql, oids, publication);
    }

    /** Those of the tables that still exist. */
    public static List<Relation> read(Sql sql, Collection<Long> oids, String publication) {
        long[] roots = array(oids.stream().distinct());
        List<Member> members = sql.list(MEMBERS, Relations::member, roots, publication);
        Map<Long, List<Key>> keys = grouped(sql.list(
                KEYS,
                row -> Map.entry(
                        row.getLong(1), new Key(row.getBoolean(2), row.getBoolean(3), Quoting.strings(row, "columns"))),
                array(members.stream().map(member -> member.leaf().oid()))));
        Map<Long, List<Relation.Attribute>> attributes = attributes(sql, roots);
        Map<Long, List<Relation.Leaf>> leaves = grouped(members.stream()
                .filter(member -> !member.partitioned())
                .map(member -> Map.entry(
                        member.root(),
                        withKeys(member.leaf(), keys.getOrDefault(member.leaf().oid(), List.of()))))
                .toList());
        return members.stream()
                .filter(member -> member.root() == member.leaf().oid())
                .map(root -> new Relation(
                        root.root(),
                        root.leaf().name(),
                        root.partitioned(),
                        root.partition(),
                        root.numbered(),
                        root.rules(),
                        root.leaf().identity(),
                        attributes.getOrDefault(root.root(), List.of()),
                        keys.getOrDefault(root.root(), List.of()).stream()
                                .map(Key::columns)
                                .toList(),
                        leaves.getOrDefault(root.root(), List.of())))
                .toList();
    }

    private static Map<Long, List<Relation.Attribute>> attributes(Sql sql, long[] tables) {
        record Untyped(long table, int number, String name, TypeCatalog.Key type, String generated) {}
        List<Untyped> columns = sql.list(
                ATTRIBUTES,
                row -> new Untyped(
                        row.getLong(1),
                        row.getInt(2),
                        row.getString(3),
                        new TypeCatalog.Key(row.getLong(4), row.getInt(5)),
                        row.getString(6)),
                tables);
        TypeCatalog types = new TypeCatalog(sql).expecting(columns.stream().map(Untyped::type));
        return grouped(columns.stream()
                .map(column -> Map.entry(
                        column.table(),
                        new Relation.Attribute(
                                column.number(),
                                column.name(),
                                column.type().oid(),
                                column.type().modifier(),
                                types.type(column.type().oid(), column.type().modifier()),
                                column.generated())))
                .toList());
    }

    private static Member member(ResultSet row) throws SQLException {
        return new Member(
                row.getLong("root"),
                row.getString("relkind").equals("p"),
                row.getBoolean("relispartition"),
                row.getInt("relnatts"),
                row.getString("rules"),
                new Relation.Leaf(
                        row.getLong("oid"),
                        Quoting.name(row.getString("nspname"), row.getString("relname")),
                        row.getBoolean("logged"),
                        row.getLong("relfilenode"),
                        requireNonNullElse(row.getString("versions"), ""),
                        row.getString("relreplident"),
                        List.of(),
                        List.of(),
                        Quoting.strings(row, "memberships").stream()
                                .map(Long::valueOf)
                                .toList(),
                        row.getBoolean("born"),
                        row.getString("attachments"),
                        row.getString("version"),
                        row.getBoolean("listed")));
    }

    private static Relation.Leaf withKeys(Relation.Leaf leaf, List<Key> keys) {
        List<String> primary = columns(keys, Key::primary);
        List<String> identity = switch (leaf.identity()) {
            case "d" -> primary;
            case "i" -> columns(keys, Key::identity);
            default -> List.of();
        };
        return new Relation.Leaf(
                leaf.oid(),
                leaf.name(),
                leaf.logged(),
                leaf.file(),
                leaf.columnVersions(),
                leaf.identity(),
                identity,
                primary,
                leaf.memberships(),
                leaf.bornAsPartition(),
                leaf.attachments(),
                leaf.publicationVersion(),
                leaf.listed());
    }

    private static List<String> columns(List<Key> keys, Predicate<Key> which) {
        return keys.stream().filter(which).map(Key::columns).findFirst().orElse(List.of());
    }

    public static long[] array(Stream<Long> oids) {
        return oids.mapToLong(Long::longValue).toArray();
    }

    static <T> Map<Long, List<T>> grouped(List<Map.Entry<Long, T>> entries) {
        return entries.stream()
                .collect(groupingBy(Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }
}
