package dev.offprint.postgres.publisher;

import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.Descriptions;
import dev.offprint.postgres.connect.OwnSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The event triggers that describe each schema change inside the log, in its own transaction and at its place among the rows.
 * They look only at published tables, wait for no lock for long, and turn a failure into a {@link Notice} that the table is unknown.
 *
 * <p>Anyone may write a message to the log, so each notice starts with a secret that ordinary roles can't read.
 */
final class Describer {
    static final String PREFIX = "offprint.notice";

    private static final String SECRET = "offprint.secret";

    // It runs as a superuser, so it reads only a table that a superuser owns. The settings are those that values are
    // printed by.
    private static final String FUNCTION =
            """
            CREATE OR REPLACE FUNCTION offprint.note_change() RETURNS event_trigger
            LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '100ms' SET jit = off
            SET timezone = 'UTC' SET datestyle = 'ISO' SET intervalstyle = 'postgres' SET extra_float_digits = 3 SET bytea_output = 'hex'
            SET lc_monetary = 'C' SET quote_all_identifiers = off SET standard_conforming_strings = on AS $note$
            DECLARE
              v_suspects oid[] := '{}';
              v_above oid[] := '{}';
              v_notices jsonb[] := '{}';
              v_table record;
              v_body jsonb;
              v_stack text;
              v_secret text;
            BEGIN
              IF tg_event = 'table_rewrite' THEN
                GET DIAGNOSTICS v_stack = PG_CONTEXT;
                v_notices := ARRAY(
                  SELECT jsonb_build_object('table', t::int8, 'kind', CASE
                    WHEN pg_event_trigger_table_rewrite_reason() & 4 <> 0
                         AND (coalesce(current_query(), 'using') ILIKE '%%using%%' OR strpos(v_stack, chr(10)) > 0)
                    THEN 'CONVERTED' ELSE 'REWRITTEN' END)
                  FROM pg_event_trigger_table_rewrite_oid() t
                  WHERE EXISTS (SELECT FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid WHERE starts_with(pubname, 'offprint_')
                                AND prrelid = ANY (ARRAY(SELECT relid::oid FROM pg_partition_ancestors(t)) || t)));
              ELSIF tg_event = 'sql_drop' THEN
                v_notices := ARRAY(SELECT jsonb_build_object('table', objid::int8, 'kind', 'DROPPED')
                                   FROM pg_event_trigger_dropped_objects() WHERE object_type = 'table' AND NOT is_temporary);
                IF tg_tag NOT IN ('ALTER TABLE', 'DROP TABLE') AND EXISTS (
                    SELECT FROM pg_event_trigger_dropped_objects() WHERE object_type IN ('index', 'table column') AND NOT is_temporary) THEN
                  v_suspects := ARRAY(%s);
                END IF;
              ELSIF tg_tag = 'ALTER SCHEMA' THEN
                v_suspects := ARRAY(SELECT c.oid FROM pg_event_trigger_ddl_commands() JOIN pg_class c ON relnamespace = objid);
              ELSIF tg_tag = 'ALTER TYPE' THEN
                v_suspects := ARRAY(
                  WITH RECURSIVE users(classid, objid) AS (
                    SELECT classid, objid FROM pg_event_trigger_ddl_commands()
                    UNION SELECT d.classid, d.objid FROM users JOIN pg_depend d ON d.refclassid = 'pg_type'::regclass
                      AND d.refobjid = coalesce((SELECT reltype FROM pg_class WHERE users.classid = 'pg_class'::regclass AND oid = users.objid), users.objid)
                      AND d.classid IN ('pg_type'::regclass, 'pg_class'::regclass))
                  SELECT objid FROM users WHERE classid = 'pg_class'::regclass);
              ELSE
                v_suspects := ARRAY(
                  WITH RECURSIVE tree(oid) AS (
                    SELECT coalesce((SELECT indrelid FROM pg_index WHERE indexrelid = objid), objid)
                    FROM pg_event_trigger_ddl_commands() WHERE classid = 'pg_class'::regclass
                    UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = tree.oid
                          WHERE (SELECT relkind = 'r' FROM pg_class WHERE pg_class.oid = tree.oid))
                  SELECT oid FROM tree);
                v_above := ARRAY(SELECT relid::oid FROM unnest(v_suspects) t, pg_partition_ancestors(t));
              END IF;
              FOR v_table IN
                SELECT c.oid, c.oid = ANY (v_suspects) AND NOT relispartition AS altered FROM pg_class c
                WHERE c.oid = ANY (v_suspects || v_above) AND EXISTS (
                  SELECT FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid WHERE prrelid = c.oid AND starts_with(pubname, 'offprint_'))
              LOOP
                v_body := NULL;
                BEGIN
                  -- A transaction that keeps its snapshot may see the catalog as it no longer is.
                  IF v_table.altered AND (current_setting('transaction_isolation') = 'read committed' OR NOT EXISTS (
                      SELECT FROM pg_class WHERE oid = v_table.oid AND xmax::text <> '0'
                      UNION ALL SELECT FROM pg_attribute WHERE attrelid = v_table.oid AND xmax::text <> '0')) THEN
                    v_body := (%s);
                  END IF;
                EXCEPTION WHEN OTHERS THEN
                  NULL;
                END;
                v_notices := v_notices || jsonb_build_object('table', v_table.oid::int8, 'description', v_body,
                  'kind', CASE WHEN NOT v_table.altered THEN 'TOUCHED' WHEN v_body IS NULL THEN 'UNKNOWN' ELSE 'DESCRIBED' END);
              END LOOP;
              IF cardinality(v_notices) > 0 THEN
                LOCK TABLE ONLY offprint.secret IN ACCESS SHARE MODE;
                IF EXISTS (SELECT FROM pg_class JOIN pg_roles owner ON owner.oid = relowner
                           WHERE pg_class.oid = 'offprint.secret'::text::regclass AND relkind = 'r' AND rolsuper) THEN
                  SELECT value INTO v_secret FROM ONLY offprint.secret;
                  PERFORM pg_logical_emit_message(true, '%s', convert_to(v_secret || notice::text, 'UTF8')) FROM unnest(v_notices) notice;
                  -- A message is sorted by its end, where it would tie with a row that follows in another subtransaction.
                  PERFORM pg_logical_emit_message(true, '%3$s', ''::text);
                END IF;
              END IF;
            EXCEPTION WHEN OTHERS THEN
              RAISE WARNING 'offprint could not describe a schema change: %%', SQLERRM;
            END $note$""".formatted(Guard.LOCKED_FOR_DDL, Descriptions.query("described.oid = v_table.oid"), PREFIX);

    private static final Map<String, String> TRIGGERS = new TreeMap<>(Map.of(
            "offprint_note_change",
                    "ddl_command_end WHEN TAG IN ('ALTER TABLE', 'CREATE INDEX', 'ALTER INDEX', 'ALTER TYPE', 'ALTER SCHEMA')",
            "offprint_note_drop", "sql_drop",
            "offprint_note_rewrite", "table_rewrite"));

    /** Default privileges may have opened it. */
    private static final String REVOKE = """
            DO $$ DECLARE holder oid; BEGIN
              FOR holder IN SELECT DISTINCT grantee FROM pg_catalog.pg_class, pg_catalog.aclexplode(relacl)
                            WHERE oid = 'offprint.secret'::regclass AND grantee <> relowner LOOP
                EXECUTE 'REVOKE ALL ON offprint.secret FROM ' || CASE holder WHEN 0 THEN 'PUBLIC' ELSE holder::regrole::text END;
              END LOOP;
            END $$""";

    /** Null unless all is in place, and this role can read the secret. */
    private static final String STATE = """
            select string_agg(t.xmin || '.' || f.xmin, ',' order by evtname) || min(s.xmin::text)
            from pg_event_trigger t join pg_proc f on f.oid = evtfoid,
                 pg_class s join pg_namespace n on n.oid = relnamespace
            where starts_with(evtname, 'offprint_note_') and evtenabled = 'A' and nspname = 'offprint' and relname = 'secret'
                  and has_schema_privilege(n.oid, 'usage') and has_table_privilege(s.oid, 'select') and %s
            having count(*) = 3""".formatted(OwnSchema.IS_TRUSTED);

    private Describer() {}

    /** The role is to read the secret, unless it is null. */
    static List<String> create(@Nullable String role) {
        List<String> statements = new ArrayList<>(drop());
        statements.add("CREATE TABLE " + SECRET + " AS SELECT pg_catalog.gen_random_uuid()::text AS value");
        statements.add(REVOKE);
        if (role != null) {
            statements.add("GRANT USAGE ON SCHEMA offprint TO " + role);
            statements.add("GRANT SELECT ON " + SECRET + " TO " + role);
        }
        statements.add(FUNCTION);
        TRIGGERS.forEach((name, event) -> {
            statements.add(
                    "CREATE EVENT TRIGGER " + name + " ON " + event + " EXECUTE FUNCTION offprint.note_change()");
            statements.add("ALTER EVENT TRIGGER " + name + " ENABLE ALWAYS");
        });
        return statements;
    }

    /** Its event triggers go with the function. */
    static List<String> drop() {
        return List.of("DROP FUNCTION IF EXISTS offprint.note_change() CASCADE", "DROP TABLE IF EXISTS " + SECRET);
    }

    /** Whether any of it is there. */
    static boolean isInstalled(Sql sql) {
        return sql.exists(
                "select from pg_class c join pg_namespace n on n.oid = relnamespace where nspname = 'offprint' and relname = 'secret'");
    }

    static boolean isWhole(Sql sql) {
        return isInstalled(sql)
                && sql.number("select count(*) from pg_event_trigger where starts_with(evtname, 'offprint_note_')")
                        == TRIGGERS.size();
    }

    /** The same at two moments only if every schema change between them was described to this role. Empty if none is now. */
    static String state(Sql sql) {
        return sql.first(STATE, row -> row.getString(1)).orElse("");
    }

    /** Whether a transaction has written a notice and can't be seen yet. Unlike a dump, which locks the secret too, it has a number. */
    static boolean isAtWork(Sql sql) {
        return sql.exists("""
                select from pg_locks secret join pg_locks own using (virtualtransaction)
                where secret.relation = to_regclass(?) and own.locktype = 'transactionid'
                  and secret.database = (select oid from pg_database where datname = current_database())""", SECRET);
    }

    static Optional<String> secret(Sql sql) {
        return state(sql).isEmpty()
                ? Optional.empty()
                : sql.first("select value from " + SECRET, row -> row.getString(1));
    }
}
