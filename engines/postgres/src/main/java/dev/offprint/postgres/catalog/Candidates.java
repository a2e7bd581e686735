package dev.offprint.postgres.catalog;

import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.model.Name;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Quoting;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** Lists a database's tables, and says of each why it can't be published if it can't. */
public final class Candidates {
    private static final String QUERY = """
            with recursive user_table as (
              select c.oid, nspname, relname, relkind, relpersistence, relispartition from pg_class c
              join pg_namespace n on n.oid = relnamespace
              where relkind in ('r', 'p', 'v', 'm', 'f') and nspname not in ('information_schema', 'offprint') and nspname !~ '^pg_'),
            unlogged(oid, cause, is_foreign) as (
              select oid, oid, relkind = 'f' from user_table where relkind = 'f' or relkind = 'r' and relpersistence = 'u'
              union all
              select inhparent, cause, is_foreign from unlogged join pg_inherits on inhrelid = unlogged.oid
              join pg_class on pg_class.oid = inhparent and relkind = 'p')
            select nspname, relname, relkind, relispartition,
              (select min(cause::regclass::text) from unlogged where oid = t.oid and not is_foreign) as unlogged,
              exists (select from unlogged where oid = t.oid and is_foreign) as is_foreign,
              exists (select from pg_attribute where attrelid = t.oid and attnum > 0 and not attisdropped and attgenerated = '') as has_columns,
              (select extname from pg_depend join pg_extension x on x.oid = refobjid
               where classid = 'pg_class'::regclass and objid = t.oid and deptype = 'e') as extension
            from user_table t order by nspname, relname""";

    private Candidates() {}

    public static List<Publisher.Candidate> of(Sql sql) {
        return sql.list(QUERY, Candidates::candidate);
    }

    private static Publisher.Candidate candidate(ResultSet row) throws SQLException {
        Name name = Quoting.name(row.getString("nspname"), row.getString("relname"));
        boolean partition = row.getBoolean("relispartition");
        String kind = row.getString("relkind");
        String unlogged = row.getString("unlogged");
        String reason = null;
        if (kind.equals("v") || kind.equals("m")) {
            reason = "it is a view, and has no changes in the log";
        } else if (row.getBoolean("is_foreign")) {
            reason = "it is a foreign table or has a foreign partition, whose changes aren't in this log";
        } else if (row.getString("extension") != null) {
            reason = "it belongs to the extension " + row.getString("extension");
        } else if (!row.getBoolean("has_columns")) {
            reason = "it has no columns";
        } else if (unlogged != null) {
            return new Publisher.Candidate(
                    name,
                    partition,
                    Publisher.Copyable.YES,
                    Finding.problem(
                            name + ": it is unlogged, so its changes aren't in the log",
                            "ALTER TABLE " + unlogged + " SET LOGGED;"));
        }
        return new Publisher.Candidate(
                name,
                partition,
                reason == null
                        ? Publisher.Copyable.YES
                        : row.getBoolean("has_columns") ? Publisher.Copyable.BY_NAME : Publisher.Copyable.NO,
                reason == null ? null : Finding.problem(name + ": " + reason, null));
    }
}
