package dev.offprint.service.pull.fetch;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.service.http.Remote;
import dev.offprint.service.pull.wire.Offered;
import dev.offprint.service.pull.wire.Question;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A distributor elsewhere.
 *
 * @param authority of its certificate, if that isn't one that Java trusts
 * @param as the puller's name there, if the token's login has several
 * @param timeout after which a silent link is given up
 */
public record Upstream(
        String url,
        String token,
        @Nullable Path authority,
        @Nullable String as,
        Duration timeout) {
    static final String PREFIX = "offprint:";

    /** As the configuration holds it. Under the name "distributor/publication", it is that publication's publisher. */
    public Server asServer(String name, Path folder) {
        Map<String, String> properties = new HashMap<>(Map.of("timeout", timeout.toString()));
        Optional.ofNullable(authority).ifPresent(file -> properties.put("ca", file.toString()));
        return new Server(name, PREFIX + url, token, folder, as, false, Map.copyOf(properties));
    }

    public static Upstream of(Server server) {
        return new Upstream(
                server.url().substring(PREFIX.length()),
                Objects.requireNonNull(server.password()),
                Optional.ofNullable(server.properties().get("ca")).map(Path::of).orElse(null),
                server.user(),
                Duration.parse(Objects.requireNonNull(server.properties().get("timeout"))));
    }

    /** The publications that the token may pull. */
    public List<Offered> publications(Lifetime parent) {
        try (Lifetime lifetime = parent.child()) {
            return Line.open(this, client(), "", "", lifetime)
                    .ask(
                            new Question.Plain(Question.Plain.Verb.PUBLICATIONS),
                            answer -> answer.documents(Offered.class),
                            lifetime);
        }
    }

    HttpClient client() {
        return Remote.clientTrusting(authority).build();
    }

    /** Says whose failure it is. A mistake there is none of this side's call. */
    ReplicationException blame(ReplicationException failure) {
        return new ReplicationException(
                failure.kind() == ReplicationException.Kind.USAGE || failure.kind() == ReplicationException.Kind.WAITING
                        ? ReplicationException.Kind.STOP
                        : failure.kind(),
                this + ": " + failure.message().replaceAll("\\p{Cntrl}", " "),
                failure);
    }

    /** Without the token. */
    @Override
    public String toString() {
        return "the distributor at " + url;
    }
}
