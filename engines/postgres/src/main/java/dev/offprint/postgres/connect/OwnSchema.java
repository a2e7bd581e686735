package dev.offprint.postgres.connect;

import dev.offprint.jdbc.Sql;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a superuser's session out of a schema {@code offprint} that a lesser role owns. That role could put a view, a trigger or a
 * function there under one of Offprint's names, and even a read would run its code with the superuser's rights.
 *
 * <p>So whatever looks for an object there finds none, and whatever would create or call one is refused. A drop thus goes on, and
 * leaves the schema alone. These are pieces of SQL, for statements that are sent anyway.
 */
public final class OwnSchema {
    /** A query whose one row, if there is any, gives the cause and the remedy. */
    public static final String PROBLEM = """
            select pg_catalog.format('role %1$I owns the schema offprint, and could have its code run as the superuser %2$I. '
                || 'Connect as %1$I, or drop the schema, or read what it holds and give all of that to %2$I, '
                || 'ending with: ALTER SCHEMA offprint OWNER TO %2$I;', pg_catalog.pg_get_userbyid(own.nspowner), current_user)
            from pg_catalog.pg_namespace own where own.nspname = 'offprint' and pg_catalog.current_setting('is_superuser') = 'on'
              and not pg_catalog.pg_has_role(own.nspowner, current_user, 'member')""";

    /** A condition. */
    public static final String IS_TRUSTED = "not exists (" + PROBLEM + ")";

    /** A statement that fails if there is a problem. */
    public static final String REQUIRE_TRUST = "do $$ declare problem text := (" + PROBLEM
            + "); begin if problem is not null then raise using message = problem; end if; end $$";

    private static final Logger LOG = LoggerFactory.getLogger(OwnSchema.class);

    private OwnSchema() {}

    /** {@link #REQUIRE_TRUST} for a DBA, who works for Offprint's role and so accepts a schema of that role's own. */
    public static String requireTrustFor(String role) {
        return "DO " + Quoting.literal("""
                BEGIN IF EXISTS (SELECT FROM pg_catalog.pg_namespace JOIN pg_catalog.pg_roles r ON r.oid = nspowner
                  WHERE nspname = $$offprint$$ AND NOT rolsuper AND rolname NOT IN (current_user, %s)) THEN
                  RAISE $$another role owns the schema offprint, and could have its code run with your rights. Drop the schema, or read what it holds and take it over$$;
                END IF; END""".formatted(Quoting.literal(role)));
    }

    /** Whether it has a table that may be used. It needs no privilege on the schema. */
    public static boolean has(Sql sql, String table) {
        return sql.exists(
                "select from pg_class c join pg_namespace n on n.oid = relnamespace where nspname = 'offprint' and relname = ?::name and "
                        + IS_TRUSTED,
                table);
    }

    /** For a drop. */
    public static void warnIfLeft(Sql sql) {
        sql.strings(PROBLEM)
                .forEach(problem -> LOG.warn("a schema is left as it is, with all that it records: {}", problem));
    }
}
