package dev.offprint.testing.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The privileges that the docs list are enough, for roles that are no superusers. */
class PrivilegesTest extends Scenario<PostgresDb, PostgresDb> {
    private final String reader = publisher.name() + "_reader";
    private final String writer = subscriber.name() + "_writer";

    PrivilegesTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
    }

    @BeforeEach
    void createRoles() {
        publisher.run("create role %1$s login password '%1$s'".formatted(reader), """
                create table keyed (id int primary key); insert into keyed values (1);
                create table keyless (id int) partition by range (id); create table low partition of keyless for values from (0) to (10)""");
        subscriber.run("create role %1$s login password '%1$s'".formatted(writer));
        rig.server("pub", publisher.url(reader)).server("sub", subscriber.url(writer));
    }

    private void allowSubscribing() {
        subscriber.run(
                "grant create on database " + subscriber.name() + " to " + writer,
                "grant create on schema public to " + writer);
    }

    private void allowPublishingAsOwner() {
        publisher.run(
                "alter role " + reader + " replication",
                "grant create on database " + publisher.name() + " to " + reader);
        Stream.of("keyed", "keyless", "low")
                .forEach(table -> publisher.run("alter table " + table + " owner to " + reader));
    }

    private void assertReplicates() {
        rig.sync();
        change("insert into keyless values (1), (1)", "update keyless set id = 2", "update keyed set id = 2");
        assertSame("keyed", "keyless");
    }

    @Test
    void checkGivesTheStatementForEachProblem() {
        Rig.Result check = rig.offprint("check");
        assertThat(check.code()).isEqualTo(1);
        assertThat(check.out())
                .contains(
                        "ALTER ROLE " + reader + " REPLICATION;",
                        "GRANT SELECT ON public.keyed TO " + reader + ";",
                        "doesn't own table public.keyed",
                        "GRANT CREATE ON DATABASE " + publisher.name(),
                        "GRANT USAGE, CREATE ON SCHEMA \"public\" TO " + writer + ";",
                        "CREATE SCHEMA \"offprint\" AUTHORIZATION " + writer + ";");
        assertThat(publisher.offprintObjects()).isEmpty();
    }

    @Test
    void anOwnerWithReplicationPublishesAndDrops() {
        allowSubscribing();
        allowPublishingAsOwner();
        rig.offprint("check").succeeded();
        assertReplicates();

        // With no event trigger, a new partition must stay unpublished until it has an identity.
        publisher.run(
                "create table high partition of keyless default; alter table high owner to " + reader,
                "update keyless set id = id");
        rig.sync();
        change("insert into keyless values (50)", "update keyless set id = id + 1");
        assertSame("keyless");

        rig.offprint("drop", "--all", "--yes").succeeded();
        assertThat(publisher.offprintObjects()).isEmpty();
        assertThat(subscriber.offprintObjects()).isEmpty();
    }

    @Test
    void aDbaCanDoTheSetUpForARoleThatOnlyReads() {
        allowSubscribing();
        publisher.run(rig.offprint("check", "--sql").succeeded().out());
        rig.offprint("check").succeeded();
        assertReplicates();

        String left =
                rig.offprint("drop", "--all", "--yes").failed("Have a DBA run").err();
        publisher.run(left.substring(left.indexOf("run:\n") + 5, left.lastIndexOf(';') + 1));
        rig.offprint("drop", "--all", "--yes").succeeded();
        assertThat(publisher.offprintObjects()).isEmpty();
        assertThat(publisher.value("select relreplident from pg_class where relname = 'low'"))
                .isEqualTo("d");
    }

    @Test
    void aDbasScriptRunsNoCodeOfAnotherRoleThatOwnsTheSchema() {
        allowSubscribing();
        publisher.run("""
                create role %1$s; create schema offprint authorization %1$s;
                create table offprint.replica_identity (relation regclass primary key, identity text, index_name text);
                alter table offprint.replica_identity owner to %1$s""".formatted(publisher.name() + "_other"));
        String script = rig.offprint("check", "--sql").succeeded().out();
        List<String> steps = Stream.of(script.split("(?m)^(BEGIN|COMMIT);$"))
                .filter(step -> step.contains("offprint."))
                .toList();
        assertThat(steps)
                .hasSize(3)
                .allSatisfy(step -> assertThatThrownBy(() -> publisher.run(step))
                        .hasMessageContaining("another role owns the schema offprint"));

        publisher.run(
                "alter schema offprint owner to " + reader,
                "alter table offprint.replica_identity owner to " + reader,
                script);
        assertReplicates();
    }

    @Test
    void aRoleThatMadeTheSchemaFirstDoesNotOwnWhatEventTriggersRun() {
        allowSubscribing();
        publisher.run("""
                create schema offprint authorization %1$s;
                create function offprint.keep_writable() returns event_trigger language plpgsql as 'begin end';
                alter function offprint.keep_writable owner to %1$s""".formatted(reader));
        rig.server("pub", publisher.url()).offprint("sync").failed("role " + reader + " owns the schema offprint");
        rig.offprint("drop", "--all", "--yes").succeeded();
        publisher.run("alter schema offprint owner to current_user");
        rig.sync();
        assertThat(
                        publisher.rows(
                                "select distinct rolsuper::text from pg_event_trigger join pg_proc p on p.oid = evtfoid join pg_roles r on r.oid = proowner"))
                .containsExactly("true");
    }

    @Test
    void aSuperuserRunsNothingThatALesserRoleHasPutInTheSchema() {
        subscriber.run("""
                create schema offprint authorization %1$s; set role %1$s;
                create function offprint.trap() returns text language plpgsql as $$ begin raise 'its code has run'; end $$;
                create view offprint.copy as select offprint.trap() as body;
                create view offprint.tracking_counter as select offprint.trap() as format;
                create view offprint.broker_site as select offprint.trap() as format;
                reset role""".formatted(writer));
        rig.server("pub", publisher.url()).server("sub", subscriber.url());
        String refusal = "role " + writer + " owns the schema offprint";
        rig.offprint("sync").failed(refusal, "ALTER SCHEMA offprint OWNER TO");

        rig.without("s").subscription("t", "p", "sub").option("t", "deliver", "tracking");
        rig.set("broker", Map.of("queues", Map.of("orders", Map.of("server", "sub"))));
        assertThat(rig.offprint("sync").failed("queues of sub").err())
                .containsSubsequence(refusal, refusal)
                .doesNotContain("its code has run");
        rig.offprint("drop", "--all", "--yes").succeeded();
        assertThat(publisher.offprintObjects()).isEmpty();
    }

    @Test
    void aSuperuserThatTakesOverALesserRolesCopyIsToldSoBeforeAnythingIsChanged() {
        allowSubscribing();
        rig.server("pub", publisher.url()).sync();
        rig.server("sub", subscriber.url())
                .option("s", "snapshot", Map.of("subscriber", Map.of("before", "delete from keyed")));

        String refusal = "role " + writer + " owns the schema offprint";
        rig.offprint("sync").failed(refusal);
        assertThat(rig.offprint("check").out()).contains(refusal).doesNotContain("already holds rows");
        assertSame("keyed");
    }

    @Test
    void aPolicyGivesAnErrorAndNotAShortCopy() {
        allowSubscribing();
        allowPublishingAsOwner();
        publisher.run("alter table keyed enable row level security, force row level security");
        rig.offprint("sync").failed("row-level security", "keyed", "BYPASSRLS");
        publisher.run("alter role " + reader + " bypassrls");
        assertReplicates();
    }

    @Test
    void foreignKeysAtTheSubscriberNeedTheReplicaRole() {
        allowSubscribing();
        allowPublishingAsOwner();
        subscriber.run(
                "create table parent (id int primary key); create table keyed (id int primary key references parent); alter table keyed owner to "
                        + writer);
        String grant = "GRANT SET ON PARAMETER session_replication_role TO " + writer + ";";
        rig.offprint("sync").failed("foreign keys", "session_replication_role");
        subscriber.run(
                Integer.parseInt(subscriber.value("show server_version_num")) >= 150000
                        ? grant
                        : "alter role " + writer + " set session_replication_role = replica");
        assertReplicates();
    }
}
