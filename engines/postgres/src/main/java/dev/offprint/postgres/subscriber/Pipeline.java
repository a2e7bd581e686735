package dev.offprint.postgres.subscriber;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Row;
import dev.offprint.jdbc.RowStatements;
import dev.offprint.jdbc.Sql;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a session's writes in order while it saves round trips. Set-based statements are held back and sent together,
 * the commit with them, so a small group of transactions costs one. Statements on single rows are batched by
 * {@link RowStatements}. Only one of the two holds anything at a time.
 */
final class Pipeline {
    private static final int MOST_STATEMENTS = 16;
    private static final int MOST_BYTES = 1 << 20;

    private final Sql sql;
    private final RowStatements rows;
    private final List<String> statements = new ArrayList<>();
    private final List<Object> parameters = new ArrayList<>();
    private long bytes;

    Pipeline(Sql sql) {
        this.sql = sql;
        this.rows = new RowStatements(sql);
    }

    /** The statement must fail by itself if its outcome is wrong. */
    void add(String statement, List<?> values) {
        rows.flush();
        statements.add(statement);
        for (Object value : values) {
            parameters.add(value);
            bytes += value instanceof BinaryParameter binary ? binary.lengthInBytes() : 0;
        }
        if (statements.size() >= MOST_STATEMENTS || bytes >= MOST_BYTES) {
            send();
        }
    }

    void addRow(String statement, long size, RowStatements.Binding binding) {
        send();
        rows.add(statement, size, binding);
    }

    /** Loads rows in bulk, after all that is held back. */
    void copy(String table, List<Wire> wires, List<Row> source) {
        flush();
        BulkLoad load = new BulkLoad(sql, table, wires, "");
        try {
            source.forEach(load::add);
        } catch (ReplicationException e) {
            load.abandon(e);
            throw e;
        }
        load.finish();
    }

    void flush() {
        send();
        rows.flush();
    }

    void commit() {
        rows.flush();
        if (!statements.isEmpty()) {
            statements.add("commit");
            send();
        }
        sql.commit();
    }

    void rollback() {
        clear();
        rows.discard();
        sql.rollback();
    }

    private void send() {
        if (statements.isEmpty()) {
            return;
        }
        try (PreparedStatement statement = sql.connection().prepareStatement(String.join(";", statements))) {
            for (int i = 0; i < parameters.size(); i++) {
                statement.setObject(i + 1, parameters.get(i));
            }
            clear();
            statement.execute();
        } catch (SQLException e) {
            throw sql.failure(e);
        }
    }

    private void clear() {
        statements.clear();
        parameters.clear();
        bytes = 0;
    }
}
