package dev.offprint.service.http;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.cluster.Duty;
import dev.offprint.core.pull.Refusal;
import dev.offprint.service.config.Settings;
import dev.offprint.service.operations.Distributing;
import dev.offprint.service.operations.Office;
import io.javalin.http.Context;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reaches the node of a cluster that has some work, with the login of a caller who came to this one. Safe for any thread. */
public final class OtherNodes {
    /** A header of a link that a node has passed on, which the next doesn't pass on again. */
    public static final String PASSED_ON = "Offprint-Passed-On";

    private static final int MOST_KEPT = 64;
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

    /** A WebSocket that is yet to be opened, and the node's URL. */
    public record Opening(WebSocket.Builder builder, String url) {}

    private record Way(String url, String token) {}

    private final Map<Way, Remote> remotes = new ConcurrentHashMap<>();
    private final Map<Optional<Long>, HttpClient> clients = new ConcurrentHashMap<>();

    /** Whether a duty is another node's, or nobody's for the moment. */
    public static boolean hasIt(Office office, Duty duty) {
        return office.monitor()
                .filter(monitor -> !monitor.running().charge().holds(duty))
                .isPresent();
    }

    /** Empty if the broker is here. */
    Optional<Distributing> withBroker(Office office, Context context, Lifetime listener) {
        if (!hasIt(office, Duty.BROKER)) {
            return Optional.empty();
        } else if (remotes.size() > MOST_KEPT) {
            remotes.clear();
        }
        String token = Credentials.token(context.header(Credentials.HEADER)).orElseThrow();
        return Optional.of(remotes.computeIfAbsent(
                new Way(url(office, Duty.BROKER), token),
                way -> new Remote(way.url(), way.token(), authority(office).orElse(null), listener)));
    }

    public Opening socket(Office office, Duty duty, @Nullable String passedOn) {
        if (passedOn != null) {
            throw moving();
        }
        Optional<Path> authority = authority(office);
        // A certificate that is renewed takes another client.
        HttpClient client = clients.computeIfAbsent(
                authority.map(file -> file.toFile().lastModified()),
                first -> Remote.clientTrusting(authority.orElse(null)).build());
        return new Opening(
                client.newWebSocketBuilder().connectTimeout(CONNECT_TIMEOUT).header(PASSED_ON, "yes"),
                url(office, duty));
    }

    /** The nodes have one certificate, or certificates whose files name one issuer. */
    private static Optional<Path> authority(Office office) {
        return Optional.ofNullable(office.settings().listen().tls()).map(Settings.Tls::certificate);
    }

    private static String url(Office office, Duty duty) {
        return office.monitor()
                .flatMap(monitor -> monitor.bulletins().urlOf(duty))
                .orElseThrow(OtherNodes::moving);
    }

    private static ReplicationException moving() {
        return Refusal.busy(
                "that work is moving between nodes, or is with one that lacks `listen` or `store.node_url`");
    }
}
