package dev.offprint.sqlite.publisher;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import dev.offprint.testing.SqliteDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A connection that is used again sees what a new one would. */
class ConnectionsTest {
    @Test
    void aKeptConnectionFollowsTheFileAndClosesWithItsKeeper() throws IOException, SQLException {
        try (SqliteDb db = new SqliteDb();
                SqliteDb other = new SqliteDb();
                Lifetime lifetime = new Lifetime()) {
            db.run("pragma journal_mode = wal", "create table first (a)");
            other.run("create table other (a)");
            Connections connections =
                    new Connections(SqliteFile.of(new Server("pub", db.url(), null, Path.of(""))), lifetime);
            Sql last;
            try (Lifetime.Registration ignored = connections.keep()) {
                Sql used = connections.ask(sql -> {
                    sql.execute("begin immediate");
                    sql.execute("create table abandoned (a)");
                    return sql;
                });
                db.run("create table second (a)");
                assertThat(tables(connections)).containsExactly("first", "second");
                assertThat(connections.<Sql>ask(sql -> sql)).isSameAs(used);

                db.run("pragma wal_checkpoint(truncate)");
                Files.move(other.file(), db.file(), REPLACE_EXISTING);
                assertThat(tables(connections)).containsExactly("other");
                last = connections.ask(sql -> sql);
            }
            assertThat(last.connection().isClosed()).isTrue();
            assertThat(connections.ask(Sql::connection).isClosed()).isTrue();
        }
    }

    private static List<String> tables(Connections connections) {
        return connections.ask(Schema::candidates).stream()
                .map(table -> table.name().name())
                .toList();
    }
}
