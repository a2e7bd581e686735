package dev.offprint.postgres.subscriber;

import dev.offprint.core.engine.Finding;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.TypeCatalog;
import dev.offprint.postgres.connect.Connections;
import dev.offprint.postgres.connect.Quoting;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table at the subscriber, as far as writing to it goes.
 *
 * @param name in SQL
 * @param indexed for each ordinary index, its columns
 * @param watched whether a trigger or rule fires for a replica's writes
 * @param guarded whether it has triggers, rules or foreign keys that only a replica's session keeps quiet
 */
record Destination(
        String name,
        String kind,
        Map<String, Attribute> attributes,
        List<List<String>> indexed,
        boolean watched,
        boolean guarded,
        boolean writable) {
    /** A column. {@code required} says that an insert must give it a value, and {@code unique} that an index on it can refuse a row. */
    record Attribute(
            String name,
            TypeCatalog.Resolved type,
            String declaration,
            boolean nullable,
            boolean required,
            boolean generated,
            boolean alwaysIdentity,
            boolean unique) {}

    /** A row for each column of each table, so that it takes one round trip. */
    private static final String QUERY = """
            with found as materialized (
              select place, c.oid, relkind,
                array(select tgenabled from unnest(parts) part join pg_trigger on tgrelid = part
                      where tgfoid <> 'pg_catalog.unique_key_recheck'::regproc and tgtype <> 32 and tgtype <> 34
                        and not starts_with(tgname, 'offprint_protect_')
                      union all select ev_enabled from unnest(parts) part join pg_rewrite on ev_class = part) as firing,
                (select bool_and(has_table_privilege(c.oid, what)) from unnest('{select,insert,update,delete}'::text[]) what) as writable,
                array(select array_to_string((indkey::int2[])[0:indnkeyatts - 1], ' ')
                  from pg_index join pg_class x on x.oid = indexrelid join pg_am m on m.oid = x.relam
                  where indrelid = c.oid and indisvalid and indpred is null and indexprs is null and amname = 'btree') as indexed,
                array(select unnest(indkey::int2[] || array(select refobjsubid::int2 from pg_depend
                    where classid = 'pg_class'::regclass and objid = indexrelid and refobjid = indrelid))
                  from pg_index where indrelid = c.oid and (indisunique or indisexclusion)) as refusing
              from unnest(?::text[], ?::text[]) with ordinality wanted(schema, name, place),
                lateral (select c.oid, relkind, array(select relid::oid from pg_partition_tree(c.oid)) || c.oid as parts from pg_class c
                  where relname = wanted.name::name and relnamespace = (select oid from pg_namespace where nspname = wanted.schema::name)
                  offset 0) c)
            select place, relkind, firing && '{A,R}' as watched, firing && '{O,R}' as guarded, writable, indexed,
              attnum, attname, atttypid, atttypmod, format_type(atttypid, atttypmod) as declaration, attnotnull,
              attnotnull and not atthasdef and attidentity = '' as required, attgenerated <> '' as generated, attidentity = 'a' as always,
              attnum = any(refusing) as refusing, lead(place) over in_order is distinct from place as last
            from found left join pg_attribute on attrelid = found.oid and attnum > 0 and not attisdropped
            window in_order as (order by place, attnum) order by place, attnum""";

    static Optional<Destination> read(Site site, Name name) {
        return Optional.ofNullable(read(site, List.of(name)).get(name));
    }

    /** Those that exist. */
    static Map<Name, Destination> read(Site site, List<Name> names) {
        TypeCatalog types = new TypeCatalog(site.sql());
        Map<Name, Destination> tables = new HashMap<>();
        Map<Integer, Attribute> numbered = new LinkedHashMap<>();
        Sql.Reading<Boolean> reading = row -> {
            if (row.getString("attname") != null) {
                numbered.put(row.getInt("attnum"), attribute(row, types));
            }
            if (row.getBoolean("last")) {
                Name name = names.get(row.getInt("place") - 1);
                tables.put(name, table(site.qualified(name), row, numbered));
                numbered.clear();
            }
            return true;
        };
        var unused = site.sql()
                .list(
                        QUERY,
                        reading,
                        names.stream().map(site::schema).toArray(String[]::new),
                        names.stream().map(Name::name).toArray(String[]::new));
        return tables;
    }

    private static Destination table(String name, ResultSet row, Map<Integer, Attribute> numbered) throws SQLException {
        Map<String, Attribute> attributes = new LinkedHashMap<>();
        numbered.values().forEach(attribute -> attributes.put(attribute.name(), attribute));
        return new Destination(
                name,
                row.getString("relkind"),
                attributes,
                Quoting.strings(row, "indexed").stream()
                        .map(index -> Stream.of(index.split(" ", -1))
                                .map(number -> numbered.get(Integer.valueOf(number)))
                                .map(attribute -> attribute == null ? "" : attribute.name())
                                .toList())
                        .toList(),
                row.getBoolean("watched"),
                row.getBoolean("guarded"),
                row.getBoolean("writable"));
    }

    private static Attribute attribute(ResultSet row, TypeCatalog types) throws SQLException {
        return new Attribute(
                row.getString("attname"),
                types.resolve(row.getLong("atttypid"), row.getInt("atttypmod")),
                row.getString("declaration"),
                !row.getBoolean("attnotnull"),
                row.getBoolean("required"),
                row.getBoolean("generated"),
                row.getBoolean("always"),
                row.getBoolean("refusing"));
    }

    /** Those that an insert can give values. */
    List<String> storedColumns() {
        return attributes.values().stream()
                .filter(attribute -> !attribute.generated())
                .map(Attribute::name)
                .toList();
    }

    boolean isTable() {
        return kind.equals("r") || isPartitioned();
    }

    boolean isPartitioned() {
        return kind.equals("p");
    }

    /** The table in a statement that must not reach the tables that inherit from it. */
    String only() {
        return (isPartitioned() ? "" : "only ") + name;
    }

    /** Whether an index finds a row by these columns without reading many others. */
    boolean hasIndexWithin(Collection<String> columns) {
        return indexed.stream()
                .anyMatch(index -> !index.isEmpty()
                        && new HashSet<>(index.subList(0, Math.min(index.size(), columns.size())))
                                .equals(new HashSet<>(columns)));
    }

    /** Whether its rows hold values that don't come from the article. */
    boolean hasOwnColumns(Table article) {
        return attributes.values().stream()
                .anyMatch(attribute -> !attribute.generated()
                        && article.column(attribute.name()).isEmpty());
    }

    /** What keeps the article's rows from being written here exactly. */
    List<Finding> check(Site site, Table article) {
        String table = "table %s on server \"%s\"".formatted(name, site.server());
        String replace = ", or set `existing: drop` to have the table made anew";
        List<Finding> findings = new ArrayList<>();
        for (Column column : article.columns()) {
            Attribute attribute = attributes.get(column.name());
            if (attribute == null) {
                if (!column.isGenerated()) {
                    findings.add(Finding.problem(table + " lacks the column " + column.name(), "add it" + replace));
                }
            } else if (attribute.generated() != column.isGenerated()) {
                findings.add(Finding.problem(
                        "column %s of %s is generated on one side only".formatted(column.name(), table),
                        "make the two alike" + replace));
            } else if (!column.isGenerated()
                    && Fit.of(article, column.type(), attribute.type().type()) == Fit.NONE) {
                findings.add(Finding.problem(
                        "column %s of %s is %s, which could change the publisher's %s values"
                                .formatted(
                                        column.name(),
                                        table,
                                        attribute.declaration(),
                                        column.type().name().name()),
                        "give it the publisher's type" + replace));
            }
        }
        attributes.values().stream()
                .filter(attribute ->
                        attribute.required() && article.column(attribute.name()).isEmpty())
                .forEach(attribute -> findings.add(Finding.problem(
                        "column %s of %s needs a value, and the publisher has no such column"
                                .formatted(attribute.name(), table),
                        "give it a default" + replace)));
        if (!writable) {
            findings.add(Finding.problem(
                    "role " + site.role() + " may not write " + table,
                    "GRANT SELECT, INSERT, UPDATE, DELETE ON " + name + " TO " + site.role() + ";"));
        }
        if (guarded && !site.replica()) {
            findings.add(Finding.problem(
                    table + " has triggers or foreign keys, which would act a second time on replicated rows, and role "
                            + site.role() + " may not keep them quiet",
                    Connections.version(site.sql()) >= 15
                            ? "GRANT SET ON PARAMETER session_replication_role TO " + site.role() + ";"
                            : "ALTER ROLE " + site.role() + " SET session_replication_role = replica;"));
        }
        return findings;
    }
}
