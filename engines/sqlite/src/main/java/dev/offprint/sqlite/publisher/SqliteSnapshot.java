package dev.offprint.sqlite.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.Lifetime;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.Tagged;
import dev.offprint.sqlite.SqliteEngine;
import dev.offprint.sqlite.SqliteFile;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A file as one read transaction sees it. Its tables are read in turn. */
final class SqliteSnapshot implements Snapshot {
    private final Sql sql;
    private final long place;
    private final Supplier<Sql> opening;
    private final List<Table> tables;
    private final Map<Name, Long> estimates = new HashMap<>();
    private final boolean utf8;

    /** Where the user's SQL runs. */
    private @Nullable Sql writer;

    /** The connection is in its transaction. The place is 0 for a snapshot that no log follows. */
    SqliteSnapshot(Sql sql, Collection<Name> names, long place, Supplier<Sql> opening) {
        this.sql = sql;
        this.place = place;
        this.opening = opening;
        tables = describe(sql, names);
        utf8 = Schema.isUtf8(sql);
        Set<String> numbered =
                Set.copyOf(sql.strings("select name from pragma_table_list where type = 'table' and not wr"));
        for (Table table : tables) {
            estimates.put(
                    table.name(),
                    numbered.contains(table.name().name())
                            ? Math.max(
                                    0,
                                    sql.number(
                                            "select (select max(_rowid_) from %1$s) - (select min(_rowid_) from %1$s) + 1"
                                                    .formatted(Sql.quote(
                                                            table.name().name()))))
                            : 0);
        }
        // Row numbers may be sparse, and no row takes less than a few bytes of the file.
        long most = sql.number("select page_count * page_size / 8 from pragma_page_count, pragma_page_size");
        estimates.replaceAll((table, rows) -> Math.min(rows, most));
    }

    static List<Table> describe(Sql sql, Collection<Name> names) {
        return Schema.read(sql, names).stream()
                .map(schema -> schema.describe(sql))
                .toList();
    }

    /** Some columns of a result, each value in the class that it is stored in. */
    static Row row(ResultSet found, int first, int count, boolean utf8) throws SQLException {
        Buffer out = new Buffer(20 * count).putShort(count);
        for (int i = first; i < first + count; i++) {
            Object value = found.getObject(i);
            if (value instanceof String text) {
                // The driver has replaced what isn't valid.
                Tagged.putText(utf8 && text.indexOf('\uFFFD') >= 0 ? found.getBytes(i) : text.getBytes(UTF_8), out);
            } else if (value instanceof Double real) {
                Tagged.put(new Value.Real(real), out);
            } else if (value instanceof Number integer) {
                Tagged.put(new Value.Int(integer.longValue()), out);
            } else {
                Tagged.put(value instanceof byte[] bytes ? new Value.Bytes(bytes) : null, out);
            }
        }
        return out.asRow();
    }

    @Override
    public long place() {
        return place;
    }

    @Override
    public List<Table> tables() {
        return tables;
    }

    @Override
    public long estimatedRows(Table table) {
        return estimates.getOrDefault(table.name(), 0L);
    }

    @Override
    public Encoding encoding(Table table) {
        return Tagged.encoding(SqliteEngine.NAME);
    }

    @Override
    public synchronized void read(Table table, Consumer<Row> rows, Lifetime lifetime) {
        int count = table.fields().size();
        sql.each(
                "select " + Sql.quoteAll(table.fieldNames()) + " from "
                        + Sql.quote(table.name().name()),
                statement -> {},
                found -> {
                    lifetime.check();
                    rows.accept(row(found, 1, count, utf8));
                    return true;
                });
    }

    @Override
    public synchronized void run(String script) {
        if (writer == null) {
            writer = place == 0 ? sql : opening.get();
            if (place != 0) {
                writer.execute("begin immediate");
            }
        }
        SqliteFile.runScript(writer, script);
    }

    @Override
    public synchronized void commit() {
        requireNonNullElse(writer, sql).execute("commit");
    }

    @Override
    public void close() {
        Optional.ofNullable(writer).ifPresent(Sql::close);
        sql.close();
    }
}
