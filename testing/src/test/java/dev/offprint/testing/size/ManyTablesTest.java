package dev.offprint.testing.size;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** More tables than SQLite makes triggers for by statements, or than MariaDB is asked about one by one. */
class ManyTablesTest extends Scenario<SqliteDb, MysqlDb> {
    ManyTablesTest() {
        super(SqliteDb::publisher, MysqlDb::subscriber);
    }

    @Test
    void allAreCapturedAndAChangeToAnyCopyIsNoticed() {
        IntStream.range(0, 51).forEach(i -> publisher.run("create table t" + i + " (id int primary key)"));
        rig.sync();
        publisher.run("insert into t0 values (1); insert into t9 values (2)");
        rig.sync();
        assertThat(subscriber.rows("select * from t0 union all select * from t9"))
                .containsExactly("1", "2");

        Server server = new Server("sub", subscriber.url(), null, Path.of(""));
        try (Lifetime lifetime = new Lifetime();
                Subscriber session = Engines.subscriber(server, lifetime)) {
            List<Copy> copies = session.ledger().copies();
            String first = session.schemaVersion(copies);
            subscriber.run("create table own (id int)");
            assertThat(session.schemaVersion(copies)).isEqualTo(first);
            subscriber.watch("t9");
            String watched = session.schemaVersion(copies);
            subscriber.run("alter table t0 add note text");
            assertThat(List.of(first, watched, session.schemaVersion(copies))).doesNotHaveDuplicates();
        }
        rig.offprint("drop", "--all", "--yes").succeeded();
        assertThat(publisher.offprintObjects()).isEmpty();
    }
}
