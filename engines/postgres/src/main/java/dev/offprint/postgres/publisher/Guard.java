package dev.offprint.postgres.publisher;

import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.OwnSchema;
import java.util.List;

/**
 * Keeps published tables writable. PostgreSQL refuses updates and deletes on a published table that has no replica
 * identity, so dropping a primary key or adding a keyless partition would break the application, even while no
 * distributor runs. An event trigger sets the identity in the same statement, and never fails it.
 *
 * <p>It leaves alone a table that another publication gives a column list, whose updates a full identity would fail.
 *
 * <p>Every identity that Offprint changes is recorded on the publisher, so that it can be put back by any store.
 */
final class Guard {
    static final String RECORDS = "offprint.replica_identity";

    static final String CREATE_RECORDS =
            "CREATE TABLE " + RECORDS + " (relation regclass PRIMARY KEY, identity text NOT NULL, index_name text)";

    /** The tables that this session is altering. Nothing else says whose index or column a DROP has taken. */
    static final String LOCKED_FOR_DDL =
            "SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation' AND mode IN ('AccessExclusiveLock', 'ShareUpdateExclusiveLock')";

    // It runs as a superuser, so it writes only to a table that a superuser owns and nobody else can have put a trigger
    // on.
    static final List<String> CREATE = List.of(
            // One that is replaced keeps its owner, who could then make it do anything.
            "DROP FUNCTION IF EXISTS offprint.keep_writable()",
            """
            CREATE FUNCTION offprint.keep_writable() RETURNS event_trigger
            LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $guard$
            DECLARE
              suspects oid[];
              leaf record;
            BEGIN
              IF tg_tag LIKE 'DROP %' THEN
                suspects := ARRAY($locked);
              ELSE
                suspects := ARRAY(
                  WITH RECURSIVE tree(oid) AS (
                    SELECT objid FROM pg_event_trigger_ddl_commands() WHERE classid = 'pg_class'::regclass
                    UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = tree.oid)
                  SELECT oid FROM tree);
              END IF;
              FOR leaf IN
                SELECT c.oid::regclass AS name, relreplident::text AS identity FROM pg_class c
                WHERE c.oid = ANY (suspects) AND relkind = 'r' AND relpersistence = 'p' AND relreplident <> 'f'
                  AND (NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisvalid AND indimmediate
                    AND (relreplident = 'd' AND indisprimary OR relreplident = 'i' AND indisreplident))
                    OR EXISTS (SELECT FROM pg_partition_ancestors(c.oid) JOIN pg_class root ON root.oid = relid
                      WHERE root.relreplident = 'f'))
                  AND (SELECT bool_or(starts_with(pubname, 'offprint_')) AND bool_and(to_jsonb(r)->>'prattrs' IS NULL)
                    FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid
                    WHERE prrelid = ANY (ARRAY(SELECT relid::oid FROM pg_partition_ancestors(c.oid)) || c.oid))
              LOOP
                IF EXISTS (SELECT FROM pg_class JOIN pg_roles owner ON owner.oid = relowner
                    WHERE pg_class.oid = to_regclass('offprint.replica_identity') AND rolsuper) THEN
                  INSERT INTO offprint.replica_identity VALUES (leaf.name, leaf.identity) ON CONFLICT DO NOTHING;
                END IF;
                EXECUTE format('ALTER TABLE ONLY %s REPLICA IDENTITY FULL', leaf.name);
              END LOOP;
            EXCEPTION WHEN OTHERS THEN
              RAISE WARNING 'offprint could not give a table a replica identity: %', SQLERRM;
            END $guard$""".replace("$locked", LOCKED_FOR_DDL),
            """
            CREATE EVENT TRIGGER offprint_keep_writable ON ddl_command_end
            WHEN TAG IN ('CREATE TABLE', 'ALTER TABLE', 'DROP INDEX', 'DROP TYPE', 'DROP DOMAIN', 'DROP COLLATION',
                           'DROP EXTENSION', 'DROP FUNCTION', 'DROP SCHEMA', 'DROP OWNED')
            EXECUTE FUNCTION offprint.keep_writable()""",
            "ALTER EVENT TRIGGER offprint_keep_writable ENABLE ALWAYS");

    static final List<String> DROP =
            List.of("DROP EVENT TRIGGER offprint_keep_writable", "DROP FUNCTION offprint.keep_writable()");

    private Guard() {}

    static boolean isInstalled(Sql sql) {
        return sql.exists("select from pg_event_trigger where evtname = 'offprint_keep_writable'");
    }

    static boolean hasRecords(Sql sql) {
        return OwnSchema.has(sql, "replica_identity");
    }
}
