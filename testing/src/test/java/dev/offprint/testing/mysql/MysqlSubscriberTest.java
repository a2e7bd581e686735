package dev.offprint.testing.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Engines;
import dev.offprint.jdbc.Sql;
import dev.offprint.mysql.connect.Sessions;
import dev.offprint.testing.Db;
import dev.offprint.testing.Messages;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tables from another engine fit, and appear although creating one commits. */
class MysqlSubscriberTest extends Scenario<PostgresDb, MysqlDb> {
    MysqlSubscriberTest() {
        super(PostgresDb::publisher, MysqlDb::subscriber);
        subscriber.run("alter database character set latin1 collate latin1_swedish_ci");
    }

    @Test
    void keysThatThePublisherTellsApartStayApart() {
        change(
                "create table word (spelling text primary key, code varchar(9) unique)",
                "insert into word values ('cafe', 'x'), ('Cafe', 'X'), ('café', 'x '), ('cafe ', '🍎')");
        change(
                "insert into word values ('CAFE', '🍐')",
                "delete from word where spelling = 'cafe '",
                "update word set code = '' where spelling = 'Cafe'");
        assertSame("word");
    }

    @Test
    void noRowGoesToATableThatStillWaitsToBeSwappedOut() {
        change("create table t (id int primary key, a int, b int)", "insert into t values (1, 1, 1)");
        rig.articles(Map.of("table", "t", "columns", List.of("id", "a")))
                .option("s", "snapshot", Map.of("publisher", Map.of("before", "select 1")));
        Rig.Running run;
        try (Sql reader = subscriber.connect();
                Messages messages = new Messages()) {
            reader.useTransactions();
            reader.number("select count(*) from t");
            run = rig.run();
            Rig.eventually(
                    () -> assertThat(messages.containing("Lock wait timeout")).isNotEmpty());
        }
        publisher.run("insert into t values (2, 2, 2)");
        Rig.eventually(() -> assertThat(subscriber.table("t")).hasSize(2));
        run.stop();

        rig.sync();
        assertThat(subscriber.table("t")).containsExactly("1|1", "2|2");
    }

    @Test
    void aKeyThatIsLongerThanAnyIndexStopsUntilItIsText() {
        change("create table file (path text primary key, n int)");
        publisher.run("insert into file values (repeat('d/', 500) || 'a', 1), (repeat('d/', 500) || 'b', 2)");
        rig.offprint("sync").failed("column path of table file", "varchar(768)");
        rig.articles(Map.of("table", "file", "types", Map.of("path", "text"))).sync();
        change("update file set n = 3 where n = 2");
        assertSame("file");
    }

    @Test
    void wideTablesAreCreatedDespiteTheLimits() {
        change(
                "create table wide (id int primary key, a varchar(9000), b varchar(9000) unique, c varchar(100000))",
                "create index on wide (a, c); create index i on wide (id, id); create index j on wide (a); create index \"J\" on wide (b)",
                IntStream.range(0, 150)
                        .mapToObj(i -> "c" + i + " varchar(60)")
                        .collect(joining(", ", "create table many (", ")")));
        change(
                "insert into wide values (1, repeat('é', 9000), repeat('b', 9000), repeat('🌍', 30000))",
                "insert into many values (" + "repeat('x', 45), ".repeat(149) + "'')");
        assertSame("wide", "many");
    }

    @Test
    void aWarningOfABulkLoadIsAnError() {
        subscriber.run("create table t (id int primary key, note varchar(9) character set koi8r)");
        change("create table t (id int primary key, note text)");
        publisher.run("insert into t select n, case n when 40 then '語' else 'ж' end from generate_series(1, 60) n");
        rig.offprint("sync").failed("id = 40", "table t");
        assertThat(subscriber.table("t")).isEmpty();
    }

    @Test
    void aTableWithoutTransactionsIsRefused() {
        subscriber.run("create table t (id int primary key) engine = MyISAM");
        publisher.run("create table t (id int primary key)");
        rig.offprint("sync").failed("MyISAM", "no transactions");
    }

    @Test
    void aTableThatCouldNotAppearDoesSoWithTheNextSessionAndKeepsWhatUsersAdded() {
        change("create table t (id int primary key, n int)", "insert into t values (1, 1)");
        subscriber.run("create index own on t (n)", "create trigger mine after update on t for each row do 0");
        publisher.run("alter table t add note text default 'new'");
        rig.reinitialize("s");
        try (Sql reader = subscriber.connect()) {
            reader.execute("begin; select * from t");
            Rig.Running sync = rig.start("sync");
            Rig.eventually(() -> assertThat(subscriber.table("offprint_agenda")).isNotEmpty());
            sync.stop();
            assertThat(Db.rows(reader, "select * from t")).containsExactly("1|1");
        }
        change("insert into t values (2, 2, '')");
        assertSame("t");
        assertThat(subscriber.rows("show index from t")).anyMatch(index -> index.contains("|own|"));
        assertThat(subscriber.rows("show triggers")).hasSize(1);
        assertThat(subscriber.table("offprint_agenda")).isEmpty();
    }

    @Test
    void thePrivilegesThatTheManualListsAreEnough() {
        subscriber.run(
                "create user writer@'127.0.0.1' identified by 'writer'",
                "grant select, insert, update, delete, create, alter, drop, create temporary tables on "
                        + subscriber.name() + ".* to writer@'127.0.0.1'");
        rig.server(
                "sub",
                "mariadb://writer:writer@127.0.0.1:" + subscriber.server().port() + "/" + subscriber.name());
        change(
                "create table t (id int primary key, n int)",
                "create index on t (n)",
                "insert into t select generate_series(1, 100)");
        change("update t set n = 1");
        assertSame("t");
        rig.option("s", "protect", true).offprint("sync").failed("`protect` needs triggers");
    }

    @Test
    void anotherNodeCanEndTheSessionsThatAProcessHasMarked() {
        Server plain = new Server("sub", subscriber.url(), null, rig.data());
        Server marked = new Server("sub", subscriber.url(), null, rig.data(), null, false, Map.of(), true);
        try (Lifetime lifetime = new Lifetime();
                Sql frozen = Sessions.open(marked, lifetime);
                Sql stranger = Sessions.open(plain, lifetime)) {
            Engines.of(plain).evict(plain, Ids.random(), lifetime);
            assertThat(frozen.number("select 1")).isOne();
            Engines.of(plain).evict(plain, Server.PROCESS, lifetime);
            assertThatThrownBy(() -> frozen.number("select 1")).hasMessageContaining("server \"sub\"");
            assertThat(stranger.number("select 1")).isOne();
        }
    }
}
