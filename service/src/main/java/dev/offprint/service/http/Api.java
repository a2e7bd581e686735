package dev.offprint.service.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Amounts;
import dev.offprint.service.access.Caller;
import dev.offprint.service.access.Denial;
import dev.offprint.service.access.Logins;
import dev.offprint.service.operations.Distributing;
import dev.offprint.service.operations.Office;
import dev.offprint.service.operations.Operation;
import dev.offprint.service.operations.Operations;
import dev.offprint.service.operations.Relaying;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.javalin.security.BasicAuthCredentials;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.InvalidPathException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Serves every operation, its description, the metrics and the health check. It takes no cookie, so no other site can use a browser's login. */
public final class Api implements Face {
    static final String LINES = "application/x-ndjson";
    private static final Logger LOG = LoggerFactory.getLogger(Api.class);
    private static final String JSON = "application/json";
    private static final String CALLER = "caller";
    private static final int MOST_CALLS_PER_LOGIN = 32;

    /** Closing on a body that is unread resets the connection, and the client may then never see why it was refused. */
    private static final int MOST_DISCARDED = 8 * Listener.LARGEST_BODY;

    private final Map<String, Semaphore> calls = new ConcurrentHashMap<>();
    private final OtherNodes nodes = new OtherNodes();

    @Override
    public void mount(JavalinConfig server, Office office, Lifetime lifetime) {
        for (String guarded : List.of("/api", "/api/*", "/metrics")) {
            server.routes.before(guarded, context -> context.attribute(CALLER, authenticate(context, office)));
        }
        server.routes.get("/health", context -> context.contentType(JSON).result("{\"status\":\"ok\"}"));
        server.routes.get(
                "/metrics",
                context -> context.contentType(Metrics.TYPE).result(Metrics.of(office, caller(context), lifetime)));
        server.routes.get(
                "/api/openapi.json", context -> context.contentType(JSON).result(OpenApi.of(Operations.all())));
        for (Operation<?, ?> operation : Operations.all()) {
            server.routes.addHttpHandler(
                    HandlerType.findOrCreate(operation.method().name()),
                    operation.path(),
                    context -> serve(operation, context, office, lifetime));
        }
        server.routes.exception(
                HttpResponseException.class,
                (refusal, context) -> context.status(refusal.getStatus())
                        .contentType(JSON)
                        .result(Json.write(new Problem(
                                switch (refusal.getStatus()) {
                                    case 404 -> "there is no such route";
                                    case 413 ->
                                        "a request's body can have at most " + Amounts.size(Listener.LARGEST_BODY);
                                    default -> String.valueOf(refusal.getMessage());
                                },
                                ReplicationException.Kind.USAGE,
                                null))));
        server.routes.exception(Exception.class, Api::fail);
    }

    /** Of a request under {@code /api}. */
    public static Caller caller(Context context) {
        return requireNonNull(context.attribute(CALLER));
    }

    /** By the request's header alone. A long request asks again now and then, so that revoking a token ends it. */
    public static Caller authenticate(Context context, Office office) {
        Optional<String> token = Credentials.token(context.header(Credentials.HEADER));
        if (token.isPresent()) {
            return office.gate().byToken(token.get());
        }
        BasicAuthCredentials basic = Credentials.basic(context)
                .orElseThrow(
                        () -> Denial.of(
                                Denial.Reason.NO_LOGIN,
                                "this needs a login: send the header `Authorization: Bearer TOKEN`, with a token from `offprint token add`"));
        return office.gate()
                .byPassword(basic.getUsername(), basic.getPassword(), context.ip())
                .caller(Caller.Proof.PASSWORD);
    }

    private <I extends Record, O> void serve(
            Operation<I, O> operation, Context context, Office office, Lifetime listener) throws IOException {
        Caller caller = caller(context);
        Office.admit(caller, operation.least());
        Semaphore turns = calls.computeIfAbsent(caller.name(), name -> new Semaphore(MOST_CALLS_PER_LOGIN));
        if (!turns.tryAcquire()) {
            throw Denial.of(
                    Denial.Reason.TOO_MANY,
                    "a login can have " + MOST_CALLS_PER_LOGIN + " requests under way; try again when one has ended");
        }
        try (Lifetime lifetime = listener.child()) {
            I input = Inputs.read(
                    operation.input(),
                    operation.takesBody() ? body(context) : new byte[0],
                    context.queryParamMap(),
                    context.pathParamMap());
            String password = Credentials.basic(context)
                    .map(BasicAuthCredentials::getPassword)
                    .orElse(null);
            Optional<Distributing> elsewhere = Relaying.ALL.contains(operation) && caller.proof() == Caller.Proof.TOKEN
                    ? nodes.withBroker(office, context, listener)
                    : Optional.empty();
            O output = elsewhere
                    .orElseGet(() -> office.as(caller, password, lifetime))
                    .call(operation, input);
            if (output instanceof Operation.Lines lines) {
                new LineStream(context, lifetime).send(lines, () -> isStill(caller, context, office));
            } else {
                context.contentType(JSON).result(Json.write(output).getBytes(UTF_8));
            }
        } finally {
            turns.release();
        }
    }

    /** Whatever length the request declares. */
    public static byte[] body(Context context) throws IOException {
        if (context.req().getContentLengthLong() <= MOST_DISCARDED) {
            InputStream in = context.bodyInputStream();
            byte[] body = in.readNBytes(Listener.LARGEST_BODY + 1);
            if (body.length <= Listener.LARGEST_BODY) {
                return body;
            }
            var unused = in.skip(MOST_DISCARDED);
        }
        throw new HttpResponseException(413);
    }

    private static boolean isStill(Caller caller, Context context, Office office) {
        return caller.equals(
                caller.proof() == Caller.Proof.TOKEN
                        ? authenticate(context, office)
                        : new Logins(office.store().catalog())
                                .get(caller.name())
                                .caller(caller.proof()));
    }

    private static void fail(Exception thrown, Context context) {
        boolean known = thrown instanceof ReplicationException || thrown instanceof InvalidPathException;
        ReplicationException failure = known
                ? ReplicationException.of(thrown)
                : ReplicationException.stop("an unexpected failure, which is in the distributor's log");
        if (!known) {
            LOG.atLevel(thrown instanceof IOException ? Level.DEBUG : Level.ERROR)
                    .setCause(thrown)
                    .log("a request failed");
        }
        int status = known ? Problem.status(failure) : 500;
        if (status == 401) {
            context.header("WWW-Authenticate", "Bearer realm=\"offprint\"");
        }
        context.status(status)
                .contentType(JSON)
                .result(Json.write(Problem.of(failure)).getBytes(UTF_8));
    }
}
