package dev.offprint.postgres.subscriber;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Share;
import dev.offprint.core.model.Name;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Line;
import dev.offprint.postgres.connect.OwnSchema;
import dev.offprint.postgres.connect.Quoting;
import java.util.Optional;

/**
 * A subscriber's session, and where names lead in it.
 *
 * @param replica whether it may keep ordinary triggers and foreign keys quiet
 */
record Site(Server server, Line line, Pipeline pipeline, String defaultSchema, boolean replica) {
    Sql sql() {
        return line.sql();
    }

    String schema(Name name) {
        return name.inDefaultSchema() ? defaultSchema : name.schema();
    }

    String qualified(Name name) {
        return Quoting.qualified(name, defaultSchema);
    }

    static Name staging(Copy copy) {
        return new Name(Quoting.OWN_SCHEMA, copy.stagingName());
    }

    /** The table that a copy's rows are in now. */
    static Name table(Copy copy) {
        return copy.isAside() ? staging(copy) : copy.destination();
    }

    String current(Copy copy) {
        return qualified(table(copy));
    }

    Destination describe(Copy copy) {
        return Destination.read(this, table(copy))
                .orElseThrow(() -> ReplicationException.stop(
                        "table %s is gone from server \"%s\". Run `offprint reinitialize %s` to copy it again"
                                .formatted(copy.destination(), server, copy.subscription())));
    }

    /** TRUNCATE would show an empty table to a reader whose snapshot is older. */
    String deleting(Copy copy, Share share) {
        return "delete from " + describe(copy).only() + " where " + new FilterSql(sql(), "").of(share);
    }

    /** The number of a table, index or other relation; it needs no privilege on the schema. */
    Optional<Long> relation(Name name) {
        return sql().first(
                        "select c.oid from pg_class c join pg_namespace n on n.oid = relnamespace where nspname = ?::name and relname = ?::name and (nspname <> 'offprint' or "
                                + OwnSchema.IS_TRUSTED + ")",
                        row -> row.getLong(1),
                        schema(name),
                        name.name());
    }

    Optional<Long> type(Name name) {
        return sql().first(
                        "select t.oid from pg_type t join pg_namespace n on n.oid = typnamespace where nspname = ?::name and typname = ?::name",
                        row -> row.getLong(1),
                        schema(name),
                        name.name());
    }

    boolean hasSchema(String schema) {
        return sql().exists("select from pg_namespace where nspname = ?::name", schema);
    }

    /** Keeps two agents from creating the same object at once, until this transaction ends. */
    static void lockDefinitions(Sql sql) {
        sql.execute(Quoting.LOCK_DEFINITIONS);
    }

    String role() {
        return sql().string("select quote_ident(current_user)");
    }
}
