package dev.offprint.linked.avatica;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Sql;
import dev.offprint.linked.LinkedSession;
import dev.offprint.linked.connect.Visitor;
import java.util.function.Function;
import org.apache.calcite.avatica.AvaticaSeverity;
import org.apache.calcite.avatica.metrics.noop.NoopMetricsSystem;
import org.apache.calcite.avatica.remote.AvaticaRuntimeException;
import org.apache.calcite.avatica.remote.Handler;
import org.apache.calcite.avatica.remote.JsonHandler;
import org.apache.calcite.avatica.remote.LocalService;
import org.apache.calcite.avatica.remote.ProtobufHandler;
import org.apache.calcite.avatica.remote.ProtobufTranslation;
import org.apache.calcite.avatica.remote.ProtobufTranslationImpl;

/** Answers the driver's requests, in either of its serializations. Safe for any thread. */
public final class Avatica implements AutoCloseable {
    private static final ProtobufTranslation PROTOBUF = new ProtobufTranslationImpl();

    /** An answer, with its HTTP status. */
    public record Answer(int status, byte[] body) {}

    private final Clients clients;

    public Avatica(Function<Visitor, LinkedSession> sessions, Lifetime lifetime) {
        clients = new Clients(sessions, lifetime);
    }

    /** The identity is the same only for a request that is sent again for want of an answer, and empty if that can't be told. */
    public Answer answer(Visitor visitor, byte[] request, String identity) {
        LocalService service = new LocalService(new LinkedMeta(clients, visitor, identity));
        if (request.length > 0 && request[0] == '{') {
            Handler.HandlerResponse<String> response = new JsonHandler(service, NoopMetricsSystem.getInstance()) {
                @Override
                public Handler.HandlerResponse<String> convertToErrorResponse(Exception e) {
                    return super.convertToErrorResponse(worded(e));
                }
            }.apply(new String(request, UTF_8));
            return new Answer(response.getStatusCode(), response.getResponse().getBytes(UTF_8));
        }
        Handler.HandlerResponse<byte[]> response =
                new ProtobufHandler(service, PROTOBUF, NoopMetricsSystem.getInstance()) {
                    @Override
                    public Handler.HandlerResponse<byte[]> convertToErrorResponse(Exception e) {
                        return super.convertToErrorResponse(worded(e));
                    }
                }.apply(request);
        return new Answer(response.getStatusCode(), response.getResponse());
    }

    /** With the server's own SQLSTATE, and without the stack trace that Avatica would send. */
    private static Exception worded(Exception thrown) {
        String state = thrown instanceof ReplicationException known ? Sql.stateOf(known) : "";
        AvaticaRuntimeException failure = new AvaticaRuntimeException(
                thrown instanceof ReplicationException known
                        ? known.message()
                        : "the request can't be served: " + thrown.getClass().getSimpleName(),
                -1,
                state.isEmpty() ? "HY000" : state,
                AvaticaSeverity.ERROR);
        failure.setStackTrace(new StackTraceElement[0]);
        return failure;
    }

    @Override
    public void close() {
        clients.close();
    }
}
