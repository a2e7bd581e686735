package dev.offprint.sqlite.subscriber;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.RowStatements;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import dev.offprint.sqlite.publisher.LogTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A connection that becomes a writer's only when something is written, and then takes the write lock at once. */
final class SqliteSession implements AutoCloseable {
    private final SqliteFile file;
    private final Lifetime lifetime;
    private Sql sql;
    private RowStatements rows;
    private boolean writable;
    private boolean writing;
    private Object opened;
    private List<LogTable> routed = List.of();
    private @Nullable Entries entries;

    SqliteSession(SqliteFile file, Lifetime lifetime) {
        this.file = file;
        this.lifetime = lifetime;
        opened = file.key();
        sql = file.openForReading(lifetime);
        rows = new RowStatements(sql);
    }

    Server server() {
        return file.server();
    }

    /** For reading. If another session has created or replaced the file since, this one follows. */
    Sql sql() {
        if (!writing && !opened.equals(file.key())) {
            writable = false;
            reopen(file.openForReading(lifetime));
        }
        return sql;
    }

    /** The catalog as it is now. It is read whole after each schema change, so not for a step that makes one for each table. */
    Entries entries() {
        Sql reading = sql();
        if (entries == null || !entries.isCurrent(reading)) {
            entries = new Entries(reading);
        }
        return entries;
    }

    /** For writing, after what is held back. A reader that turned writer could find its snapshot out of date. */
    Sql write() {
        rows().flush();
        return sql;
    }

    RowStatements rows() {
        if (!writing) {
            if (!writable || !opened.equals(file.key())) {
                reopen(file.openForWriting(lifetime));
                writable = true;
            }
            sql.execute("begin immediate");
            writing = true;
            routed = List.of();
            flag("insert into " + Protection.FLAG + " values (1)");
        }
        return rows;
    }

    private void flag(String statement) {
        if (SqliteFile.hasTable(sql, Protection.FLAG)) {
            sql.execute(statement);
        }
    }

    private void reopen(Sql next) {
        sql.close();
        sql = next;
        entries = null;
        rows = new RowStatements(sql);
        opened = file.key();
    }

    /** Tells the log readers of this file, if it publishes too, where the transaction's changes come from. */
    void route(List<String> route) {
        routed = LogTable.all(write());
        routed.forEach(log -> log.beginRoute(sql, route));
    }

    void flush() {
        rows.flush();
    }

    void commit() {
        if (writing) {
            rows.flush();
            flag("delete from " + Protection.FLAG);
            routed.forEach(log -> log.endRoute(sql));
            sql.execute("commit");
            writing = false;
        }
    }

    void rollback() {
        if (writing) {
            writing = false;
            entries = null;
            rows.discard();
            try {
                sql.execute("rollback");
            } catch (ReplicationException e) {
                // After some errors SQLite has rolled back by itself.
                if (!e.message().contains("no transaction is active")) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void close() {
        sql.close();
        if (lifetime.hasEnded()) {
            file.checkpoint();
        }
    }
}
