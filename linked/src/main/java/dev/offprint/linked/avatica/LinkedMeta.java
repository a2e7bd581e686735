package dev.offprint.linked.avatica;

import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.ReplicationException;
import dev.offprint.linked.Heading;
import dev.offprint.linked.Outcome;
import dev.offprint.linked.connect.Visitor;
import dev.offprint.linked.parse.Script;
import java.sql.Connection;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.avatica.AvaticaParameter;
import org.apache.calcite.avatica.ConnectionPropertiesImpl;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.avatica.QueryState;
import org.apache.calcite.avatica.proto.Requests;
import org.apache.calcite.avatica.remote.ProtobufMeta;
import org.apache.calcite.avatica.remote.TypedValue;

/** A driver's statements and transactions, for one request. The properties that a client connects with are ignored. */
final class LinkedMeta extends Listings implements ProtobufMeta {
    private final String request;

    /** @param request as for {@link Once#answer} */
    LinkedMeta(Clients clients, Visitor visitor, String request) {
        super(clients, visitor);
        this.request = request;
    }

    @Override
    public void openConnection(ConnectionHandle connection, Map<String, String> ignored) {
        clients.open(visitor, connection.id);
    }

    @Override
    public void closeConnection(ConnectionHandle connection) {
        clients.close(visitor, connection.id);
    }

    @Override
    public ConnectionProperties connectionSync(ConnectionHandle connection, ConnectionProperties wanted) {
        ConnectionPropertiesImpl given = new ConnectionPropertiesImpl().merge(wanted);
        return serve(
                connection.id,
                client -> client.synced.answer(request, () -> {
                    boolean autoCommit = requireNonNullElse(given.isAutoCommit(), client.autoCommit);
                    boolean ends = autoCommit && !client.autoCommit;
                    client.autoCommit = autoCommit;
                    client.readOnly = requireNonNullElse(given.isReadOnly(), client.readOnly);
                    if (ends) {
                        var unused = client.session.commit(client.lifetime);
                    }
                    return new ConnectionPropertiesImpl(
                            client.autoCommit, client.readOnly, Connection.TRANSACTION_READ_COMMITTED, null, null);
                }));
    }

    @Override
    public void commit(ConnectionHandle connection) {
        var unused = serve(
                connection.id,
                client -> client.committed.answer(request, () -> client.session.commit(client.lifetime)));
    }

    @Override
    public void rollback(ConnectionHandle connection) {
        var unused = serve(connection.id, client -> client.session.execute("rollback", List.of(), client.lifetime));
    }

    @Override
    public StatementHandle createStatement(ConnectionHandle connection) {
        return serve(connection.id, client -> new StatementHandle(connection.id, client.add("", 0), null));
    }

    @Override
    public StatementHandle prepare(ConnectionHandle connection, String sql, long mostRows) {
        return serve(connection.id, client -> {
            Signature signature = signature(sql, client.session.headings(only(sql), client.lifetime));
            return new StatementHandle(connection.id, client.add(sql, mostRows), signature);
        });
    }

    @Override
    public void closeStatement(StatementHandle statement) {
        if (statement.id >= 0) {
            clients.get(visitor, statement.connectionId).remove(statement.id);
        }
    }

    private static String only(String sql) {
        List<String> statements = Script.statements(sql);
        if (statements.size() != 1) {
            throw ReplicationException.usage("send one statement at a time");
        }
        return statements.get(0);
    }

    private static Signature signature(String sql, List<Heading> headings) {
        return new Signature(
                IntStream.range(0, headings.size())
                        .mapToObj(i -> Wire.column(i, headings.get(i)))
                        .toList(),
                sql,
                IntStream.rangeClosed(1, Script.parameters(sql))
                        .mapToObj(i -> new AvaticaParameter(
                                true, 0, 0, Types.JAVA_OBJECT, "ANY", Object.class.getName(), "?" + i))
                        .toList(),
                Map.of(),
                CursorFactory.LIST,
                Script.writes(sql) ? StatementType.IS_DML : StatementType.SELECT);
    }

    private static Outcome run(Client client, Client.Slot slot, String sql, List<TypedValue> parameters) {
        slot.closeResult();
        if (client.readOnly && Script.writes(sql)) {
            throw ReplicationException.stop("the connection is read-only");
        } else if (!client.autoCommit && Script.writes(sql)) {
            var unused = client.session.execute("begin", List.of(), slot.lifetime);
        }
        slot.running = true;
        try {
            return client.session.execute(
                    only(sql), parameters.stream().map(Wire::parameter).toList(), slot.lifetime);
        } finally {
            slot.running = false;
        }
    }

    private static ExecuteResult answer(
            StatementHandle statement, Client.Slot slot, String sql, Outcome outcome, long mostRows, int firstRows) {
        if (outcome instanceof Outcome.Result result) {
            slot.result = new Frames(result, mostRows);
            return new ExecuteResult(List.of(MetaResultSet.create(
                    statement.connectionId,
                    statement.id,
                    false,
                    signature(sql, result.headings()),
                    frame(slot, 0, firstRows))));
        }
        return new ExecuteResult(
                List.of(MetaResultSet.count(statement.connectionId, statement.id, ((Outcome.Done) outcome).rows())));
    }

    /** It never tells the driver that a result is missing, which would have it run the query again. */
    private static Meta.Frame frame(Client.Slot slot, long offset, int rows) {
        Frames result = slot.result;
        if (result == null) {
            throw ReplicationException.stop("the result is closed, perhaps since it wasn't read for long");
        }
        boolean more = false;
        try {
            Meta.Frame frame = result.next(offset, rows);
            more = !frame.done;
            return frame;
        } finally {
            if (!more) {
                slot.closeResult();
            }
        }
    }

    @Override
    public ExecuteResult prepareAndExecute(
            StatementHandle statement, String sql, long mostRows, int firstRows, PrepareCallback callback) {
        return serve(statement.connectionId, client -> execute(client, statement, sql, List.of(), mostRows, firstRows));
    }

    /** A query may run again, which spares keeping its first rows. */
    private ExecuteResult execute(
            Client client,
            StatementHandle statement,
            String sql,
            List<TypedValue> parameters,
            long mostRows,
            int firstRows) {
        Client.Slot slot = client.slot(statement.id);
        return slot.executed.answer(
                Script.reads(sql) ? "" : request,
                () -> answer(statement, slot, sql, run(client, slot, sql, parameters), mostRows, firstRows));
    }

    @Override
    @SuppressWarnings("deprecation")
    public ExecuteResult prepareAndExecute(
            StatementHandle statement, String sql, long mostRows, PrepareCallback callback) {
        return prepareAndExecute(statement, sql, mostRows, 0, callback);
    }

    @Override
    public ExecuteResult execute(StatementHandle statement, List<TypedValue> parameters, int firstRows) {
        return serve(statement.connectionId, client -> {
            Client.Slot slot = client.slot(statement.id);
            return execute(
                    client, statement, slot.sql, requireNonNullElse(parameters, List.of()), slot.mostRows, firstRows);
        });
    }

    @Override
    @SuppressWarnings("deprecation")
    public ExecuteResult execute(StatementHandle statement, List<TypedValue> parameters, long mostRows) {
        return execute(statement, parameters, 0);
    }

    @Override
    public Meta.Frame fetch(StatementHandle statement, long offset, int rows) {
        return serve(statement.connectionId, client -> frame(client.slot(statement.id), offset, rows));
    }

    @Override
    public boolean syncResults(StatementHandle statement, QueryState state, long offset) {
        throw ReplicationException.stop("a result can't be resumed; run the query again");
    }

    private static long count(Client client, Client.Slot slot, String sql, List<TypedValue> parameters) {
        if (!Script.writes(sql)) {
            throw ReplicationException.usage("a batch has only inserts, updates and deletes");
        }
        return ((Outcome.Done) run(client, slot, sql, parameters)).rows();
    }

    @Override
    public ExecuteBatchResult prepareAndExecuteBatch(StatementHandle statement, List<String> statements) {
        return serve(statement.connectionId, client -> {
            Client.Slot slot = client.slot(statement.id);
            return slot.batch.answer(
                    request,
                    () -> new ExecuteBatchResult(statements.stream()
                            .mapToLong(sql -> count(client, slot, sql, List.of()))
                            .toArray()));
        });
    }

    @Override
    public ExecuteBatchResult executeBatch(StatementHandle statement, List<List<TypedValue>> rows) {
        return serve(statement.connectionId, client -> {
            Client.Slot slot = client.slot(statement.id);
            return slot.batch.answer(
                    request,
                    () -> new ExecuteBatchResult(rows.stream()
                            .mapToLong(parameters -> count(client, slot, slot.sql, parameters))
                            .toArray()));
        });
    }

    @Override
    public ExecuteBatchResult executeBatchProtobuf(StatementHandle statement, List<Requests.UpdateBatch> rows) {
        return executeBatch(
                statement,
                rows.stream()
                        .map(row -> row.getParameterValuesList().stream()
                                .map(TypedValue::fromProto)
                                .toList())
                        .toList());
    }
}
