package dev.offprint.service.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.service.config.Settings;
import dev.offprint.service.operations.Distributing;
import dev.offprint.service.operations.Operation;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import nl.altindag.ssl.SSLFactory;
import nl.altindag.ssl.pem.util.PemUtils;
import org.jspecify.annotations.Nullable;

/** A distributor elsewhere, through its API. Safe for any thread. */
public final class Remote implements Distributing {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(15);
    private static final int LARGEST_PROBLEM = 1 << 20;

    private final String base;
    private final String token;
    private final HttpClient client;
    private final Lifetime lifetime;

    /** With an authority, only certificates that it has signed are trusted. It doesn't connect yet. */
    public Remote(String url, String token, @Nullable Path authority, Lifetime lifetime) {
        this.base = base(url);
        this.token = token(token);
        this.lifetime = lifetime;
        client = clientTrusting(authority).connectTimeout(CONNECT_TIMEOUT).build();
    }

    /** A distributor's URL, checked, with no slash at its end. */
    public static String base(String url) {
        if (!url.strip().matches("(?i)https?://([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?(/[\\w./~-]*)?")) {
            throw ReplicationException.usage("a distributor's URL looks like https://host:8477, with no login in it");
        }
        String base = url.strip().replaceFirst("/+$", "");
        if (!hasHostAndPort(base)) {
            throw ReplicationException.usage(
                    "a distributor's URL needs a host of letters, digits, dots and dashes, or an address, and a port of at most "
                            + Settings.Address.LAST_PORT);
        }
        return base;
    }

    /** As Java's client sees it, which takes no underscore in a host's name. */
    private static boolean hasHostAndPort(String url) {
        try {
            return new URI(url).parseServerAuthority().getPort() <= Settings.Address.LAST_PORT;
        } catch (URISyntaxException e) {
            return false;
        }
    }

    /** Checked to be fit for a header. */
    public static String token(String token) {
        if (!token.strip().matches("[!-~]+")) {
            throw ReplicationException.usage("that isn't a token; `offprint token add` makes one at the distributor");
        }
        return token.strip();
    }

    /** For any connection to a distributor. With no authority, it trusts those that Java does. */
    public static HttpClient.Builder clientTrusting(@Nullable Path authority) {
        HttpClient.Builder builder = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
        return authority == null ? builder : builder.sslContext(trusting(authority));
    }

    private static SSLContext trusting(Path authority) {
        try {
            return SSLFactory.builder()
                    .withTrustMaterial(PemUtils.loadTrustMaterial(authority))
                    .build()
                    .getSslContext();
        } catch (RuntimeException e) {
            throw new ReplicationException(
                    ReplicationException.Kind.USAGE, "can't read a certificate in PEM from " + authority, e);
        }
    }

    @Override
    @SuppressWarnings("unchecked") // Only an operation whose output is lines streams.
    public <I extends Record, O> O call(Operation<I, O> operation, I input) {
        HttpRequest request = request(operation, input);
        if (operation.streams()) {
            return (O) (Operation.Lines) line -> exchange(request, in -> {
                new BufferedReader(new InputStreamReader(in, UTF_8))
                        .lines()
                        .filter(text -> !text.isEmpty())
                        .forEach(line);
                return true;
            });
        }
        return exchange(request, in -> Json.read(new String(in.readAllBytes(), UTF_8), operation.output()));
    }

    private <I extends Record> HttpRequest request(Operation<I, ?> operation, I input) {
        ObjectNode keys = Inputs.write(input);
        JsonNode body = keys;
        String path = operation.path();
        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        for (Inputs.Part part : Inputs.parts(operation.input())) {
            JsonNode value = keys.path(part.key());
            if (part.isIn(operation.path())) {
                if (value.asText().matches("\\.*")) {
                    throw ReplicationException.usage("a name can't be empty, or only dots");
                }
                path = path.replace("{" + part.key() + "}", encoded(keys.remove(part.key())));
            } else if (part.isWholeBody()) {
                body = value;
            } else if (!operation.takesBody() && !value.isNull()) {
                (value.isArray() ? value.valueStream() : Stream.of(value))
                        .forEach(each -> query.add(part.key() + "=" + encoded(each)));
            }
        }
        return HttpRequest.newBuilder(URI.create(base + path + query))
                .header("Authorization", "Bearer " + token)
                .header("Content-Type", "application/json")
                .method(
                        operation.method().name(),
                        operation.takesBody()
                                ? HttpRequest.BodyPublishers.ofString(body.toString())
                                : HttpRequest.BodyPublishers.noBody())
                .build();
    }

    private static String encoded(JsonNode value) {
        return URLEncoder.encode(value.asText(), UTF_8).replace("+", "%20");
    }

    private interface Reading<T> {
        T read(InputStream in) throws IOException;
    }

    private <T> T exchange(HttpRequest request, Reading<T> reading) {
        try {
            HttpResponse<InputStream> response =
                    lifetime.await(client.sendAsync(request, HttpResponse.BodyHandlers.ofInputStream())
                            .exceptionallyCompose(thrown -> CompletableFuture.failedFuture(
                                    unreachable(requireNonNullElse(thrown.getCause(), thrown)))));
            // Closing the stream doesn't wake a reader.
            CompletableFuture<T> result = new CompletableFuture<>();
            try (InputStream in = response.body()) {
                var unused = Threads.start("answer", () -> {
                    try {
                        result.complete(read(response, in, reading));
                    } catch (IOException | UncheckedIOException e) {
                        result.completeExceptionally(unreachable(e));
                    } catch (RuntimeException | Error e) {
                        result.completeExceptionally(e);
                    }
                });
                return lifetime.await(result);
            }
        } catch (IOException e) {
            throw unreachable(e);
        }
    }

    private <T> T read(HttpResponse<?> response, InputStream in, Reading<T> reading) throws IOException {
        if (!response.headers().firstValue("Content-Type").orElse("").matches("application/(json|x-ndjson).*")) {
            throw foreign(response);
        } else if (response.statusCode() == 200) {
            return reading.read(in);
        }
        Problem problem;
        try {
            problem = Json.readWhole(new String(in.readNBytes(LARGEST_PROBLEM), UTF_8), Problem.class);
        } catch (ReplicationException e) {
            throw foreign(response);
        }
        throw problem.failure();
    }

    /** Of a proxy, or of another program at that address. */
    private ReplicationException foreign(HttpResponse<?> response) {
        return new ReplicationException(
                response.statusCode() >= 500 ? ReplicationException.Kind.UNREACHABLE : ReplicationException.Kind.STOP,
                base + " answered " + response.statusCode() + ", and not as an Offprint would; check the URL",
                null);
    }

    private ReplicationException unreachable(Throwable cause) {
        return new ReplicationException(
                ReplicationException.Kind.UNREACHABLE,
                cause instanceof SSLException
                        ? "TLS with the distributor at " + base + " failed (" + cause.getMessage()
                                + "); if its certificate has an authority of its own, name that file"
                        : "the distributor at " + base + " can't be reached, or broke off ("
                                + requireNonNullElse(
                                        cause.getMessage(), cause.getClass().getSimpleName()) + ")",
                cause);
    }
}
