package dev.offprint.service.pull.serve;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.cluster.Duty;
import dev.offprint.core.pull.Refusal;
import dev.offprint.service.access.Caller;
import dev.offprint.service.access.Role;
import dev.offprint.service.http.Credentials;
import dev.offprint.service.http.Face;
import dev.offprint.service.http.OtherNodes;
import dev.offprint.service.operations.Office;
import dev.offprint.service.pull.wire.Link;
import dev.offprint.service.pull.wire.Malformed;
import dev.offprint.service.pull.wire.Packing;
import io.javalin.config.JavalinConfig;
import io.javalin.http.HttpResponseException;
import io.javalin.websocket.WsContext;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;
import org.jspecify.annotations.Nullable;

/** Serves pullers, each over a WebSocket. It takes only tokens, which no browser sends by itself. */
public final class PullFace implements Face {
    private static final int MOST_LINKS_PER_LOGIN = 256;
    private static final int LONGEST_REASON = 120;
    private static final int GOING_AWAY = 1001;
    private static final int REFUSED = 1008;
    private static final String GUEST = "guest";
    private static final String CONDUIT = "conduit";

    private final Map<String, Semaphore> links = new ConcurrentHashMap<>();
    private final OtherNodes nodes = new OtherNodes();

    @Override
    public void mount(JavalinConfig server, Office office, Lifetime lifetime) {
        server.jetty.modifyWebSocketServletFactory(factory -> {
            factory.setMaxBinaryMessageSize(Packing.LARGEST_MESSAGE);
            factory.setIdleTimeout(Link.LONGEST_TIMEOUT);
        });
        server.routes.wsBeforeUpgrade(Link.PATH, context -> {
            office.catchUp();
            String token = Credentials.token(context.header(Credentials.HEADER)).orElse("");
            Office.admit(office.gate().byToken(token), Role.OWNER);
            if (!Link.VERSION.equals(context.queryParam("version"))) {
                throw new HttpResponseException(426, "this distributor speaks version " + Link.VERSION);
            }
        });
        server.routes.ws(Link.PATH, socket -> {
            socket.onConnect(context -> connect(context, office, lifetime));
            socket.onBinaryMessage(context -> {
                conduit(context).ifPresent(conduit -> conduit.pass(context.data()));
                link(context).ifPresent(link -> link.arrived(context.data()));
            });
            socket.onMessage(context -> link(context).ifPresent(link -> link.fail(Malformed.because("text"))));
            socket.onError(context -> {
                conduit(context).ifPresent(conduit -> conduit.close(false));
                link(context).ifPresent(link -> link.broke("it was cut"));
            });
            socket.onClose(context -> {
                boolean farewell = context.status() == WebSocket.NORMAL_CLOSURE;
                conduit(context).ifPresent(conduit -> conduit.close(farewell));
                Optional.ofNullable(context.<Guest>attribute(GUEST)).ifPresent(guest -> guest.closed(farewell));
            });
        });
    }

    private static Optional<Conduit> conduit(WsContext context) {
        return Optional.ofNullable(context.<Conduit>attribute(CONDUIT));
    }

    private static Optional<Link> link(WsContext context) {
        return Optional.ofNullable(context.<Guest>attribute(GUEST)).map(Guest::link);
    }

    private void connect(WsContext context, Office office, Lifetime lifetime) {
        Link.Transport transport = transport(context.session);
        try {
            String token = Credentials.token(context.header(Credentials.HEADER)).orElse("");
            Caller caller = office.gate().byToken(token);
            Semaphore turns = links.computeIfAbsent(caller.name(), name -> new Semaphore(MOST_LINKS_PER_LOGIN));
            if (!turns.tryAcquire()) {
                throw Refusal.busy("a login can have " + MOST_LINKS_PER_LOGIN + " links");
            }
            Optional<Duty> duty = Answering.duty(
                    office.settings(), Objects.requireNonNullElse(context.queryParam(Link.PUBLICATION), ""));
            if (duty.filter(needed -> OtherNodes.hasIt(office, needed)).isPresent()) {
                Lifetime passing = lifetime.child();
                passing.onEnd(turns::release);
                context.attribute(
                        CONDUIT,
                        Conduit.open(
                                context,
                                transport,
                                () -> nodes.socket(office, duty.get(), context.header(OtherNodes.PASSED_ON)),
                                passing));
                return;
            }
            Guest guest = new Guest(office, token, caller, lifetime);
            guest.link().lifetime().onEnd(turns::release);
            context.attribute(GUEST, guest);
            guest.start(transport);
        } catch (ReplicationException e) {
            transport.close(Guest.told(e).message());
        }
    }

    private static Link.Transport transport(Session session) {
        return new Link.Transport() {
            @Override
            public CompletableFuture<?> send(ByteBuffer message) {
                Callback.Completable sent = new Callback.Completable();
                session.sendBinary(message, sent);
                return sent;
            }

            @Override
            public void close(@Nullable String fault) {
                String reason = Objects.requireNonNullElse(fault, "it was closed there");
                session.close(
                        fault == null ? GOING_AWAY : REFUSED,
                        reason.substring(0, Math.min(reason.length(), LONGEST_REASON)),
                        Callback.NOOP);
                // A puller that doesn't read would never take the farewell.
                CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(session::disconnect);
            }
        };
    }
}
