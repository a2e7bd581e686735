package dev.offprint.testing.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.Folders;
import dev.offprint.postgres.local.Installation;
import dev.offprint.postgres.local.LocalPostgres;
import dev.offprint.testing.Db;
import dev.offprint.testing.Messages;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.SqliteDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The publisher and the store are put back together, so that they agree, and the subscriber is ahead of both. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class RestoredMachineTest {
    private final SqliteDb copy = new SqliteDb();

    @AfterEach
    void close() {
        copy.close();
    }

    private static Path image(Path folder) throws IOException, InterruptedException {
        Path image = folder.resolveSibling(folder.getFileName() + ".image");
        assertThat(new ProcessBuilder("cp", "-a", folder.toString(), image.toString())
                        .start()
                        .waitFor())
                .isZero();
        return image;
    }

    private static void restore(Path image, Path folder) throws IOException {
        Folders.delete(folder);
        Files.move(image, folder);
    }

    private void assertStopsUntilCopiedAgain(Rig rig, Db db) {
        List<String> before = copy.table("t");
        for (int start = 0; start < 2; start++) {
            rig.offprint("sync").failed("store is older", "reinitialize s");
        }
        assertThat(copy.table("t")).isEqualTo(before);
        rig.reinitialize("s");
        for (int id = -2; id < 0; id++) {
            db.run("insert into t values (" + id + ")");
            rig.sync();
        }
        assertThat(copy.table("t")).isEqualTo(db.table("t"));
    }

    @Test
    void postgresIsFoundOutThoughItWritesOnWhileTheSubscriberIsAway() throws Exception {
        try (LocalPostgres server = PostgresDb.ownServer(Installation.find());
                PostgresDb db = new PostgresDb(server);
                Rig rig = new Rig(db, copy)) {
            db.run("create table t (id int primary key)");
            rig.sync();
            server.stop();
            Path database = image(server.data());
            Path store = image(rig.data());
            server.start();
            db.run("insert into t select generate_series(1, 5000)");
            rig.sync();
            server.stop();
            restore(database, server.data());
            restore(store, rig.data());
            server.start();
            rig.offprint("tasks", "run", "read:pub").succeeded();
            db.run("insert into t values (6000)", "insert into t select generate_series(10000, 30000)");
            assertStopsUntilCopiedAgain(rig, db);
        }
    }

    @Test
    void sqliteIsFoundOutThoughItHasWrittenOn() throws Exception {
        try (SqliteDb db = SqliteDb.publisher();
                SqliteDb events = new SqliteDb();
                Rig rig = new Rig(db, copy).also("e", events)) {
            rig.option("e", "deliver", "events").option("e", "events", Map.of("table", "changes"));
            db.run("create table t (id int primary key)");
            rig.sync();
            Runnable database = db.backup();
            Path store = image(rig.data());
            db.run("insert into t values (1), (2)");
            rig.sync();
            database.run();
            restore(store, rig.data());
            db.run("insert into t values (3), (4), (5)");
            rig.offprint("sync").failed("reinitialize e");
            rig.reinitialize("e");
            Path obstacle = rig.data().resolve("snapshots");
            Folders.delete(obstacle);
            Files.createFile(obstacle);
            try (Messages messages = new Messages();
                    Rig.Running running = rig.run()) {
                Rig.eventually(() ->
                        assertThat(messages.containing("can't keep the rows")).isNotEmpty());
            }
            Files.delete(obstacle);
            assertStopsUntilCopiedAgain(rig, db);
            assertThat(events.rows("select op, count(*) from changes where op <> 's' group by op order by op"))
                    .as("1 and 2, a new start with 3 to 5, and the last two")
                    .containsExactly("c|4", "r|3", "t|1");
        }
    }

    /** The log isn't emptied while the file is busy, and its entries would be grouped anew. */
    @Test
    void anOlderStoreGivesNoRowTwiceOfALogThatSqliteStillHas() throws Exception {
        try (SqliteDb db = SqliteDb.publisher();
                Rig rig = new Rig(db, copy)) {
            db.run("create table t (id int)");
            rig.sync();
            Path store = image(rig.data());
            db.run("insert into t values (1)");
            Runnable unemptied = db.backup();
            rig.sync();
            unemptied.run();
            restore(store, rig.data());
            db.run("insert into t values (2)");
            assertStopsUntilCopiedAgain(rig, db);
        }
    }
}
