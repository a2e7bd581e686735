package dev.offprint.testing.linked;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.Folders;
import dev.offprint.linked.commit.CommitLog;
import dev.offprint.postgres.local.Installation;
import dev.offprint.testing.Db;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Transfers between PostgreSQL and MariaDB. */
class CommitTest extends Scenario<PostgresDb, MysqlDb> {
    /** A step of the commit, and whether the decision has been taken by then. */
    private record Halt(String words, Tripwire.When when, boolean decided) {}

    /** In the order of a commit, whichever server goes first. */
    private static final List<Halt> HALTS = List.of(
            new Halt("prepare transaction '", Tripwire.When.BEFORE, false),
            new Halt("prepare transaction '", Tripwire.When.AFTER, false),
            new Halt("xa prepare", Tripwire.When.AFTER, false),
            new Halt("commit prepared", Tripwire.When.BEFORE, true),
            new Halt("xa commit", Tripwire.When.BEFORE, true),
            new Halt("xa commit", Tripwire.When.AFTER, true));

    CommitTest() {
        super(
                () -> new PostgresDb(PostgresDb.ownServer(Installation.find(), "max_prepared_transactions = 10")),
                MysqlDb::subscriber);
        for (Db bank : List.of(publisher, subscriber)) {
            bank.run(
                    "create table account (id int primary key, balance int check (balance >= 0))",
                    "insert into account values (0, 100), (1, 100), (2, 100), (3, 100), (4, 100), (5, 100)");
        }
        rig.without("s").server("east", publisher.url()).server("west", subscriber.url());
    }

    @AfterEach
    void stopServer() {
        publisher.server().close();
    }

    private static String transfer(int account) {
        return "begin; update east.account set balance = balance - 10 where id = %1$d; update west.account set balance = balance + 10 where id = %1$d; commit"
                .formatted(account);
    }

    private String balances(int account) {
        String query = "select balance from account where id = " + account;
        return publisher.value(query) + " " + subscriber.value(query);
    }

    private List<String> prepared() {
        return Stream.concat(
                        publisher.rows("select gid from pg_prepared_xacts").stream(),
                        subscriber.rows("xa recover").stream())
                .toList();
    }

    private Tripwire tripwire(Halt halt) throws IOException {
        boolean west = halt.words().startsWith("xa");
        Tripwire wire = own(new Tripwire(
                west ? subscriber.server().port() : publisher.server().port(), halt.words(), halt.when()));
        rig.server("east", west ? publisher.url() : wire.url(publisher.url()))
                .server("west", west ? wire.url(subscriber.url()) : subscriber.url());
        return wire;
    }

    private void direct() {
        rig.server("east", publisher.url()).server("west", subscriber.url());
    }

    @Test
    void aProcessHaltedAtAnyStepLeavesTheTransferOnBothOrNeither() throws Exception {
        List<AutoCloseable> ends = new ArrayList<>();
        for (Halt halt : HALTS) {
            Tripwire wire = tripwire(halt);
            Process process = rig.spawn(List.of(), "query", transfer(HALTS.indexOf(halt)));
            CompletableFuture.anyOf(wire.tripped, process.onExit()).join();
            assertThat(wire.tripped).as("%s: %s", halt, rig.log()).isDone();
            ends.add(() -> process.destroyForcibly().waitFor());
            ends.add(wire);
        }
        // Each has recovered at its start, and left the others' alone since they live.
        direct();
        assertThat(rig.offprint("transactions", "settle").succeeded().out()).contains("No transaction");
        assertThat(prepared()).hasSize(6);
        for (AutoCloseable end : ends) {
            end.close();
        }
        assertThat(rig.offprint("transactions").succeeded().out())
                .containsPattern("offprint-\\S+ +commit +east, west")
                .containsPattern("offprint-\\S+ +rollback +east");

        rig.run();
        Rig.eventually(() -> assertThat(prepared()).isEmpty());
        HALTS.forEach(halt -> assertThat(balances(HALTS.indexOf(halt)))
                .as("%s", halt)
                .isEqualTo(halt.decided() ? "90 110" : "100 100"));
        Rig.eventually(() -> assertThat(new CommitLog(rig.data()).unfinished()).isEmpty());
    }

    @Test
    void aServerThatRefusesOrIsLostChangesNothingOrIsCaughtUp() throws Exception {
        rig.offprint("query", transfer(0)).succeeded();
        rig.offprint("query", transfer(0).replace("; commit", "")).failed("no commit");
        rig.offprint("query", transfer(0).replace("+ 10", "- 999")).failed("server \"west\"");
        publisher.run("create table late (id int unique deferrable initially deferred)");
        rig.offprint("query", transfer(0).replace("commit", "insert into east.late values (1), (1); commit"))
                .failed("rolled back on every server", "server \"east\"", "duplicate");
        assertThat(balances(0)).isEqualTo("90 110");
        assertThat(prepared()).isEmpty();

        Tripwire wire = tripwire(new Halt("xa commit", Tripwire.When.BEFORE, true));
        Rig.Running transfer = rig.start("query", transfer(1));
        wire.tripped.join();
        wire.close();
        assertThat(transfer.result().join().succeeded().err())
                .contains("committed, but not yet everywhere", "server \"west\"");
        assertThat(balances(1)).isEqualTo("90 100");

        // With its log lost, nothing is presumed.
        direct();
        Folders.delete(rig.data());
        String listed = rig.offprint("transactions", "settle").failed("").out();
        assertThat(listed).containsPattern("unknown .*west");
        rig.offprint("transactions", "commit", listed.lines().toList().get(1).split(" ", 2)[0], "--yes")
                .succeeded();
        assertThat(balances(1)).isEqualTo("90 110");

        publisher.run("alter system set max_prepared_transactions = 0");
        publisher.server().stop();
        publisher.server().start();
        rig.offprint("query", transfer(2)).failed("server \"east\" can't prepare", "max_prepared_transactions");
        assertThat(balances(2)).isEqualTo("100 100");
    }

    @Test
    void aSignalDuringACommitSaysThatItMayHaveCommitted() {
        publisher.run(
                "create function slow() returns trigger language plpgsql as $$ begin perform pg_sleep(60); return null; end $$",
                "create constraint trigger slow after update on account initially deferred for each row execute function slow()");
        Rig.Running query = rig.start("query", "update east.account set balance = 90 where id = 0");
        Rig.eventually(() -> assertThat(publisher.rows("select 1 from pg_stat_activity where wait_event = 'PgSleep'"))
                .hasSize(1));
        query.stop().failed("interrupted", "unknown whether the transaction has committed");
    }
}
