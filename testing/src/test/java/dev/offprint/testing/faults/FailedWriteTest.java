package dev.offprint.testing.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.distributor.Distributor;
import dev.offprint.core.distributor.Outcome;
import dev.offprint.core.distributor.Request;
import dev.offprint.core.distributor.Running;
import dev.offprint.core.snapshot.SnapshotProgress;
import dev.offprint.service.config.ConfigurationFile;
import dev.offprint.testing.Db;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.SqliteDb;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A subscription's life in which the store's first write fails, then one in which its second does, and so on to the last. */
@Timeout(value = 1, unit = TimeUnit.HOURS)
class FailedWriteTest {
    private static final int STRIDE = 139;

    @Test
    void fromPostgres() {
        sweep(PostgresDb::publisher);
    }

    @Test
    void fromMysql() {
        sweep(MysqlDb::publisher);
    }

    @Test
    void fromSqlite() {
        sweep(SqliteDb::publisher);
    }

    private static void sweep(Supplier<Db> publishers) {
        Sweep.run(STRIDE, List.of(BalkingHome.Failure.values()), (write, failure) -> {
            try (Db publisher = publishers.get();
                    Db rows = new SqliteDb();
                    Db events = new SqliteDb();
                    Rig rig = new Rig(publisher, rows).also("e", events)) {
                rig.option("e", "deliver", "events").option("e", "events", Map.of("table", "changes"));
                Configuration usual = ConfigurationFile.read(rig.save());
                BalkingHome home = new BalkingHome(usual.home(), write, failure);
                new Life(publisher, rows, events, at(home, usual)).run();
                return home.hasFailed();
            }
        });
    }

    private static Configuration at(BalkingHome home, Configuration usual) {
        return new Configuration(
                usual.data(),
                home,
                usual.store(),
                usual.servers(),
                usual.readings(),
                usual.publications(),
                usual.subscriptions(),
                usual.distributors(),
                usual.tenant());
    }

    private record Life(Db publisher, Db rows, Db events, Configuration configuration) {
        void run() {
            publisher.run(
                    "create table t (id int primary key, body text)",
                    IntStream.range(0, 20)
                            .mapToObj(id -> "(" + id + ", '" + "x".repeat(8000) + "')")
                            .collect(joining(", ", "insert into t values ", "")));
            command(Life::sync);
            // The first spans several of the store's batches.
            publisher.run(
                    "insert into t select 100 + a.id * 20 + b.id, a.body from t a, t b",
                    "insert into t (id) values (50)",
                    "alter table t add column more int",
                    "update t set more = 1 where id = 0");
            command(Life::sync);
            assertSame();
            command(this::follow);
            command((distributor, lifetime) -> distributor.steer(Request.to(Request.Verb.REINITIALIZE, "s")));
            publisher.run("delete from t where id = 1");
            command(Life::sync);
            assertSame();
            assertThat(events.rows("select op, count(*) from changes where op <> 's' group by op order by op"))
                    .containsExactly("c|401", "d|1", "r|20", "u|4");
            command((distributor, lifetime) -> distributor.steer(Request.to(Request.Verb.DROP_ALL, "")));
            List.of(publisher, rows)
                    .forEach(db -> assertThat(db.offprintObjects()).isEmpty());
        }

        private static void sync(Distributor distributor, Lifetime lifetime) {
            for (Outcome outcome : distributor.sync()) {
                if (outcome.result() != Outcome.Result.CAUGHT_UP) {
                    throw ReplicationException.stop(String.valueOf(outcome.message()));
                }
            }
        }

        /** Once it has started, it must go on by itself. */
        private void follow(Distributor distributor, Lifetime lifetime) {
            try (Running agents = distributor.start(() -> configuration)) {
                CompletableFuture<Void> running = Threads.start("run", agents::run);
                for (int id = 1; id <= 3; id++) {
                    publisher.run("update t set more = 2 where more is null and id = " + id);
                    Rig.eventually(this::assertSame);
                }
                lifetime.close();
                running.join();
            }
        }

        /** A command may fail with the write, and must then work the second time. */
        private void command(BiConsumer<Distributor, Lifetime> work) {
            try {
                attempt(work);
            } catch (ReplicationException e) {
                assertThat(e).hasMessageContaining("the store balks");
                attempt(work);
            }
        }

        private void attempt(BiConsumer<Distributor, Lifetime> work) {
            try (Lifetime lifetime = new Lifetime();
                    Distributor distributor = Distributor.open(configuration, SnapshotProgress.NONE, lifetime)) {
                work.accept(distributor, lifetime);
            }
        }

        private void assertSame() {
            String query = "select count(*), sum(id), sum(id * more) from t";
            assertThat(rows.rows(query)).isEqualTo(publisher.rows(query));
        }
    }
}
