package dev.offprint.sqlite.publisher;

import dev.offprint.core.Lifetime;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.core.store.Catalog;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import java.util.Collection;
import java.util.List;

/** A SQLite file that publishes. */
public final class SqlitePublisher implements Publisher {
    private final SqliteFile file;
    private final Lifetime lifetime;
    private final Connections connections;

    public SqlitePublisher(SqliteFile file, Lifetime lifetime) {
        this.file = file;
        this.lifetime = lifetime;
        connections = new Connections(file, lifetime);
    }

    /** A file has nothing better than its path; the log's nonces tell a replacement. */
    @Override
    public String identity() {
        return file.identity();
    }

    @Override
    public String instance() {
        return file.identity();
    }

    @Override
    public String defaultSchema() {
        return "main";
    }

    @Override
    public List<Candidate> candidates() {
        return connections.ask(Schema::candidates);
    }

    @Override
    public List<Table> describe(Collection<Name> tables) {
        return connections.ask(sql -> {
            sql.execute("begin");
            return SqliteSnapshot.describe(sql, tables);
        });
    }

    @Override
    public List<Finding> checkReading(Collection<Name> tables) {
        return connections.ask(sql -> sql.string("pragma journal_mode")).equals("wal")
                ? List.of()
                : List.of(Finding.warning(
                        "the writers of publisher \"" + file.server() + "\" wait while it is copied",
                        "PRAGMA journal_mode = WAL;"));
    }

    @Override
    public long run(String script, Lifetime running) {
        try (Sql sql = file.openExisting(running)) {
            sql.execute("begin immediate");
            SqliteFile.runScript(sql, script);
            sql.execute("commit");
            return sql.number("select total_changes()");
        }
    }

    @Override
    public Snapshot detachedSnapshot(Collection<Name> tables, Lifetime reading) {
        return file.openExisting(reading).setUp(sql -> {
            sql.execute("begin");
            return new SqliteSnapshot(sql, tables, 0, () -> sql);
        });
    }

    @Override
    public Capture capture(String storeId, Catalog notes) {
        return new SqliteCapture(file, connections, storeId, notes, lifetime);
    }

    @Override
    public void close() {
        // Its connections close with the log reader.
    }
}
