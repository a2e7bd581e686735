package dev.offprint.testing;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.Folders;
import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Sql;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** A DuckDB file in a folder of its own. */
public final class DuckDb extends Db {
    private final Path folder = Folder.create("offprint-duckdb-");

    public Path file() {
        return folder.resolve("copy.duckdb");
    }

    @Override
    public boolean has(Ability ability) {
        return ability == Ability.KEEPS_VERSIONS;
    }

    @Override
    public String url() {
        return "duckdb:" + file();
    }

    /** Waits while another process has the file, as a user would. In one process, all connections need the same options. */
    @Override
    public Sql connect() {
        AtomicReference<Sql> sql = new AtomicReference<>();
        Rig.eventually(() -> {
            try {
                sql.set(wrap(DriverManager.getConnection(
                        "jdbc:" + url() + ";jdbc_stream_results=true;autoinstall_known_extensions=false")));
            } catch (SQLException e) {
                throw ReplicationException.busy(e.toString());
            }
        });
        requireNonNull(sql.get()).execute("set timezone = 'UTC'");
        return requireNonNull(sql.get());
    }

    /** It has no triggers. */
    @Override
    public void watch(String table) {}

    @Override
    public void beginSnapshot(Sql session) {
        session.execute("begin");
    }

    @Override
    public void runWithClient(Path scripts) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean hasTable(String table) {
        return rows("select table_name from duckdb_tables()").contains(table);
    }

    @Override
    public List<String> offprintObjects() {
        return rows("select table_name from duckdb_tables() where table_name like 'offprint%'");
    }

    @Override
    public Runnable backup() {
        return backupRows("offprint_position", "t");
    }

    @Override
    public void close() {
        Folders.delete(folder);
    }
}
