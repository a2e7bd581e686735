package dev.offprint.testing.promote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.model.Name;
import dev.offprint.core.promote.Cargo;
import dev.offprint.core.promote.RuleReader;
import dev.offprint.core.promote.RuleWriter;
import dev.offprint.jdbc.Sql;
import dev.offprint.service.config.ConfigurationFile;
import dev.offprint.testing.Db;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.SqliteDb;
import dev.offprint.testing.engines.Subscribers;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 5, unit = TimeUnit.MINUTES)
class UnfinishedPromotionTest {

    static Stream<Arguments> publishers() {
        return Stream.of(
                arguments(
                        (Supplier<Db>) PostgresDb::publisher,
                        "begin",
                        "prepare transaction 'promoted'",
                        "commit prepared 'promoted'"),
                arguments(
                        (Supplier<Db>) MysqlDb::publisher,
                        "xa start 'promoted'",
                        "xa end 'promoted'; xa prepare 'promoted'",
                        "xa commit 'promoted'"));
    }

    @ParameterizedTest
    @MethodSource("publishers")
    void anOpenOrPreparedWriteIsRefusedAndOtherTablesMayBeWritten(
            Supplier<Db> publishers, String begin, String prepare, String commit) {
        try (Db publisher = publishers.get();
                Db subscriber = new SqliteDb();
                Rig rig = new Rig(publisher, subscriber)) {
            publisher.run("create table t (id int primary key)", "create table other (id int primary key)");
            rig.articles("t").sync();
            try (Sql writer = publisher.connect()) {
                writer.execute(begin);
                writer.execute("insert into t values (1)");
                rig.offprint("promote", "s", "--yes").failed("still being written", "still open");
                writer.execute(prepare);
            }
            Rig.Result refused = rig.offprint("promote", "s", "--yes");
            publisher.run(commit);
            refused.failed("still being written", "prepared");

            try (Sql writer = publisher.connect()) {
                CompletableFuture<Rig.Result> promotion =
                        rig.start("promote", "s", "--yes").result();
                AtomicInteger id = new AtomicInteger();
                Rig.eventually(() -> {
                    writer.execute("insert into other values (" + id.incrementAndGet() + ")");
                    assertThat(promotion).isDone();
                });
                promotion.join().succeeded();
            }
            assertThat(subscriber.table("t")).containsExactly("1");
        }
    }

    /** As after a promotion that was killed between its commit and the end of the subscription. */
    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mysql", "sqlite", "duckdb", "h2"})
    void aSecondRunAddsNothingTwiceAndMovesTheCountersOn(String engine) {
        try (Db publisher = PostgresDb.publisher();
                Db subscriber = Subscribers.of(engine);
                Rig rig = new Rig(publisher, subscriber)) {
            publisher.run("""
                    create table p (id int generated always as identity primary key, code varchar(5) unique default 'a' check (code not in ('x', 'y') and trim(code) like '_' and code is not null));
                    create table c (id serial primary key, p int references p, n int check (n > 0));
                    insert into p default values""");
            rig.sync();
            addRules(rig);
            publisher.run(
                    "insert into p (code) values ('b'); insert into c (p) values (2); select setval('c_id_seq', 40)");

            String report =
                    rig.offprint("promote", "s", "--yes", "--json").succeeded().out();

            assertThat(report).contains("\"not_carried_over\":[]").doesNotContain("check", "foreign key", "default");
            try (Application app = new Application(subscriber)) {
                app.run("insert into {p} ({code}) values ('c')", "insert into {c} ({p}) values (3)");
                assertThat(app.rows("select {id}, {p} from {c} order by 1")).containsExactly("1|2", "41|3");
            }
        }
    }

    @Test
    void aSecondRunTakesTheGeneratedColumnsThatTheFirstMade() {
        try (Db publisher = SqliteDb.publisher();
                Db subscriber = new SqliteDb();
                Rig rig = new Rig(publisher, subscriber)) {
            publisher.run("create table p (id integer primary key, twice int as (id * 2)); insert into p values (1)");
            rig.sync();
            addRules(rig);

            rig.offprint("promote", "s", "--yes").succeeded();

            assertThat(subscriber.rows("insert into p default values returning *"))
                    .containsExactly("2|4");
        }
    }

    private static void addRules(Rig rig) {
        Configuration configuration = ConfigurationFile.read(rig.file());
        Server from = configuration.subscription("s").publication().server();
        Server to = configuration.subscription("s").server();
        try (Lifetime lifetime = new Lifetime();
                RuleReader reader = Engines.publishing(from).ruleReader(from, lifetime)) {
            Cargo cargo;
            try (Subscriber subscriber = Engines.subscriber(to, lifetime)) {
                cargo = Cargo.of(
                        reader.rules(List.of(Name.of("p"), Name.of("c"))),
                        subscriber.ledger().copies(),
                        Set.of(),
                        subscriber.destinations()::nameFor);
            }
            try (RuleWriter writer = Engines.subscribing(to).ruleWriter(to, lifetime)) {
                writer.plan(cargo);
                assertThat(writer.run().statements()).isNotEmpty();
                writer.commit();
            }
        }
    }
}
