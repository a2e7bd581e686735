package dev.offprint.postgres.catalog;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Index;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.codec.Encodings;
import dev.offprint.postgres.connect.Quoting;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Describes tables with all that a subscriber needs to build them. */
public final class Descriptions {
    private static final String COLUMNS = """
            select attrelid, attnum, attnotnull, n.nspname, collname,
              case when attgenerated <> '' then (select format('generated always as (%%s) %%s', pg_get_expr(adbin, adrelid),
                case attgenerated when 's' then 'stored' else 'virtual' end)
                from pg_attrdef where adrelid = attrelid and adnum = attnum) end,
              %s as collation
            from pg_attribute join pg_type t on t.oid = atttypid
            left join pg_collation l on l.oid = attcollation and collname <> 'default'
              and (typtype = 'd' or attcollation <> typcollation)
            left join pg_namespace n on n.oid = collnamespace
            where attrelid = any(?::int8[]::oid[]) and attnum > 0 and not attisdropped order by attrelid, attnum""".formatted(Collations.DESCRIPTION);

    private static final String INDEXES = """
            select i.indrelid, x.relname, contype, i.indisunique, not i.indimmediate,
              case when amname = 'btree' and i.indpred is null then %s end as columns,
              coalesce(pg_get_constraintdef(k.oid), substr(definition, strpos(definition, target || ' USING ') + length(target) + 1)),
              array(select unnest(array[nspname, extname]) from pg_depend used
                join pg_depend part on (part.classid, part.objid, part.deptype) = (used.refclassid, used.refobjid, 'e')
                join pg_extension e on e.oid = part.refobjid join pg_namespace n on n.oid = extnamespace
                where used.classid = 'pg_class'::regclass and used.objid = i.indexrelid) as extensions,
              array(select attname from pg_attribute where attrelid = i.indrelid and (attnum = any(i.indkey) or attnum in (
                select refobjsubid from pg_depend where classid = 'pg_class'::regclass and objid = i.indexrelid
                  and refclassid = 'pg_class'::regclass and refobjid = i.indrelid)) order by attnum) as uses
            from pg_index i join pg_class x on x.oid = i.indexrelid join pg_am m on m.oid = x.relam
            left join pg_constraint k on conindid = i.indexrelid and conrelid = i.indrelid and contype in ('p', 'u', 'x'),
            lateral (select pg_get_indexdef(i.indexrelid) as definition, i.indrelid::regclass::text as target) texts
            where i.indrelid = any(?::int8[]::oid[]) and i.indisvalid order by i.indisprimary desc, x.relname""".formatted(Relations.INDEX_COLUMNS);

    private record Details(
            int number,
            boolean nullable,
            @Nullable Name collation,
            List<String> locale,
            @Nullable String generation) {}

    private Descriptions() {}

    public static List<Table> of(Sql sql, List<Relation> relations) {
        long[] oids = Relations.array(relations.stream().map(Relation::oid));
        Map<Long, List<Details>> details =
                Relations.grouped(sql.list(COLUMNS, row -> Map.entry(row.getLong(1), details(row)), oids));
        Map<Long, List<Index>> indexes =
                Relations.grouped(sql.list(INDEXES, row -> Map.entry(row.getLong(1), index(row)), oids));
        return relations.stream()
                .map(relation -> new Table(
                        Encodings.ENGINE,
                        relation.name(),
                        columns(relation, details.getOrDefault(relation.oid(), List.of())),
                        relation.key(),
                        indexes.getOrDefault(relation.oid(), List.of())))
                .toList();
    }

    private static List<Column> columns(Relation relation, List<Details> details) {
        Map<Integer, Details> byNumber = details.stream().collect(toMap(Details::number, each -> each));
        List<Column> columns = new ArrayList<>();
        for (Relation.Attribute attribute : relation.attributes()) {
            Details more = byNumber.get(attribute.number());
            if (more == null || attribute.generated().isEmpty() != (more.generation() == null)) {
                throw altered(relation.name().toString());
            }
            columns.add(new Column(
                    attribute.name(),
                    attribute.type(),
                    more.nullable(),
                    more.collation(),
                    Collations.rules(attribute.type(), more.locale()),
                    more.generation(),
                    null));
        }
        return columns;
    }

    private static Details details(ResultSet row) throws SQLException {
        String collation = row.getString(5);
        return new Details(
                row.getInt(2),
                !row.getBoolean(3),
                collation == null ? null : Quoting.name(row.getString(4), collation),
                Quoting.strings(row, "collation"),
                row.getString(6));
    }

    private static Index index(ResultSet row) throws SQLException {
        Index.Role role = switch (requireNonNullElse(row.getString(3), "")) {
            case "p" -> Index.Role.PRIMARY_KEY;
            case "u" -> Index.Role.UNIQUE_CONSTRAINT;
            case "x" -> Index.Role.EXCLUSION_CONSTRAINT;
            default -> row.getBoolean(4) ? Index.Role.UNIQUE : Index.Role.PLAIN;
        };
        String definition = row.getString(7);
        if (definition == null) {
            throw altered(row.getString(2));
        }
        List<String> extensions = Quoting.strings(row, "extensions");
        return new Index(
                row.getString(2),
                role,
                Quoting.strings(row, "columns"),
                Quoting.strings(row, "uses"),
                row.getBoolean(5),
                definition,
                IntStream.range(0, extensions.size() / 2)
                        .mapToObj(i -> new Name(extensions.get(2 * i), extensions.get(2 * i + 1)))
                        .toList());
    }

    private static ReplicationException altered(String name) {
        return ReplicationException.busy(name + " was altered while it was being described");
    }
}
