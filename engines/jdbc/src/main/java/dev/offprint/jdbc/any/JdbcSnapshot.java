package dev.offprint.jdbc.any;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.Lifetime;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.Tagged;
import dev.offprint.jdbc.Tokens;
import java.sql.Connection;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Tables as one transaction sees them, at the strictest isolation that the database has. They are read in turn. */
final class JdbcSnapshot implements Snapshot {
    /** SQL Server's own level, which blocks no writer. */
    private static final int SQL_SERVER_SNAPSHOT = 4096;

    private final Sql sql;
    private final Product product;
    private final String quote;
    private final List<Table> tables;
    private final Map<Name, List<Metadata.Attribute>> attributes = new HashMap<>();

    JdbcSnapshot(Sql sql, Collection<Name> names) {
        this.sql = sql;
        product = Product.of(sql);
        quote = sql.call(connection -> connection.getMetaData().getIdentifierQuoteString());
        Metadata metadata = Metadata.of(sql);
        tables = JdbcPublisher.describe(metadata, names);
        tables.forEach(table -> attributes.put(table.name(), metadata.attributes(table.name())));
        Optional<Integer> level = isolation(sql);
        sql.commit();
        level.ifPresent(strictest -> sql.call(connection -> {
            connection.setTransactionIsolation(strictest);
            return true;
        }));
    }

    static Optional<Integer> isolation(Sql sql) {
        if (Product.of(sql) == Product.SQL_SERVER
                && sql.exists("select 1 from sys.databases where name = db_name() and snapshot_isolation_state = 1")) {
            return Optional.of(SQL_SERVER_SNAPSHOT);
        }
        return Stream.of(Connection.TRANSACTION_SERIALIZABLE, Connection.TRANSACTION_REPEATABLE_READ)
                .filter(level ->
                        sql.call(connection -> connection.getMetaData().supportsTransactionIsolationLevel(level)))
                .findFirst();
    }

    @Override
    public long place() {
        return 0;
    }

    @Override
    public List<Table> tables() {
        return tables;
    }

    @Override
    public long estimatedRows(Table table) {
        return 0;
    }

    @Override
    public Encoding encoding(Table table) {
        return Tagged.encoding(JdbcEngine.NAME);
    }

    @Override
    public synchronized void read(Table table, Consumer<Row> rows, Lifetime lifetime) {
        List<JdbcForm> forms = requireNonNull(attributes.get(table.name())).stream()
                .filter(attribute -> table.column(attribute.name()).isPresent())
                .map(attribute -> JdbcForm.of(attribute, product))
                .toList();
        String from = (table.name().inDefaultSchema()
                        ? ""
                        : product.quote(table.name().schema(), quote) + ".")
                + product.quote(table.name().name(), quote);
        sql.each(
                forms.stream()
                        .map(form -> product.selected(
                                product.quote(form.attribute().name(), quote),
                                form.capacity().kind()))
                        .collect(joining(", ", "select ", " from " + from)),
                statement -> {},
                found -> {
                    lifetime.check();
                    Buffer out = new Buffer(16 * forms.size()).putShort(forms.size());
                    for (int i = 0; i < forms.size(); i++) {
                        Tagged.put(forms.get(i).read(found, i + 1), out);
                    }
                    rows.accept(out.asRow());
                    return true;
                });
    }

    @Override
    public synchronized void run(String script) {
        Tokens.statements(script).forEach(sql::execute);
    }

    @Override
    public synchronized void commit() {
        sql.commit();
    }

    @Override
    public void close() {
        Drivers.close(sql);
    }
}
