package dev.offprint.testing.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.offprint.core.Lifetime;
import dev.offprint.service.access.Role;
import dev.offprint.service.access.Throttle;
import dev.offprint.service.config.ConfigurationFile;
import dev.offprint.service.http.Listener;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.Served;
import dev.offprint.testing.SqliteDb;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Teams that share a distributor through its API. */
class ApiTest extends Scenario<PostgresDb, SqliteDb> {
    ApiTest() {
        super(PostgresDb::publisher, SqliteDb::new);
        publisher.run("create table t (id int primary key, note text); insert into t values (1, 'confidential')");
    }

    @Test
    void anAdminRegistersAnOwnerSubscribesAndAViewerSeesNoRow() throws IOException {
        Served served = Served.listening(rig.without("s"));
        String admin = served.login("admin", Role.ADMIN);
        String password = publisher.server().password();
        served.ask(admin, "PUT /api/servers/shop", Map.of("url", publisher.url()))
                .is(200, ":***@");
        String owner = served.login("olga", Role.OWNER, "shop", "sub");
        String viewer = served.login("vera", Role.VIEWER);

        Map<String, Object> sales =
                Map.of("server", "shop", "articles", List.of(Map.of("table", "t", "where", "note <> '${HOME}'")));
        served.ask(owner, "PUT /api/publications/sales", sales)
                .is(400, "isn't enabled for publishing", "publications.sales.server");
        String masked = served.ask(viewer, "GET /api/servers/shop")
                .json()
                .at("/keys/url")
                .asText();
        served.ask(admin, "PUT /api/servers/shop", Map.of("url", masked, "publishing", true))
                .is(200);
        served.ask(owner, "PUT /api/publications/sales", sales).is(200, "${HOME}");
        String name = "/api/subscriptions/a%2Fb%20%25%C3%A9";
        served.ask(
                        owner,
                        "PUT " + name,
                        Map.of("publication", "sales", "server", "sub", "snapshot", Map.of("folder", "elsewhere")))
                .is(403, "only an admin");
        served.ask(owner, "PUT " + name, Map.of("publication", "sales", "server", "sub", "exsting", "keep"))
                .is(400, "did you mean");
        served.ask(owner, "PUT " + name, Map.of("publication", "sales", "server", "sub"))
                .is(200, "a/b %é");
        served.remote(owner, "wait", "a/b %é").succeeded();
        assertSame("t");
        served.ask(admin, "DELETE /api/publications/sales").is(409, "is needed by");
        served.ask(admin, "PUT /api/servers/pub", Map.of("url", "sqlite:x.db")).is(409, "only there");

        subscriber.run("insert into t values (77, 'in the way')");
        publisher.run("insert into t values (77, 'confidential')");
        Rig.eventually(() -> assertThat(served.remote(owner, "alerts").out()).contains("id = 77"));
        assertThat(served.remote(owner, "browse", "a/b %é").succeeded().out()).contains("'confidential'");
        assertThat(served.remote(owner, "tail", "--from", "0/0", "--no-follow")
                        .succeeded()
                        .out())
                .contains("\"confidential\"");
        for (String route :
                List.of("/api/status", "/api/history", "/api/tasks", "/api/firing", "/api/servers", "/metrics")) {
            assertThat(served.ask(viewer, "GET " + route).is(200).body())
                    .as(route)
                    .doesNotContain("id = 77", "confidential", password);
        }
        assertThat(served.remote(viewer, "wait").failed("can't catch up").err()).doesNotContain("77");
        assertThat(served.ask(viewer, "GET /metrics").body())
                .containsPattern("offprint_subscription_state\\{.*state=\"stopped\".*} 1")
                .containsPattern("offprint_copied_rows_total\\{.*} 1");
        served.remote(viewer, "skip", "a/b %é", "--yes").failed("takes the role owner");
        served.remote(owner, "skip", "a/b %é", "--yes").succeeded();
        served.remote(owner, "validate", "--repair", "--yes").succeeded();
        assertThat(served.remote(owner, "sync").succeeded().out()).contains("up to date");

        String exported = served.remote(admin, "export").succeeded().out();
        assertThat(exported).contains("${SHOP_URL_PASSWORD}", "$${HOME}").doesNotContain(password);
        Path file = Files.writeString(
                rig.file().resolveSibling("exported.yaml"), exported.replace("listen:", "data: unused\nlisten:"));
        assertThat(ConfigurationFile.open(file, variable -> password)
                        .settings()
                        .configuration()
                        .publications())
                .isEqualTo(ConfigurationFile.read(rig.file()).publications());

        served.ask(owner, "DELETE " + name).is(200, "dropped");
        assertThat(publisher.offprintObjects()).isEmpty();
        assertThat(served.remote(admin, "audit").succeeded().out())
                .containsPattern("olga +done +delete subscription a/b")
                .containsPattern("olga +refused +declare publication sales")
                .containsPattern("local:\\S+ +done +add login olga as owner \\(shop, sub\\)")
                .doesNotContain(password, Served.PASSWORD);

        served.close();
        for (File stored : rig.data().toFile().listFiles(File::isFile)) {
            assertThat(Files.readString(stored.toPath(), StandardCharsets.ISO_8859_1))
                    .as(stored.getName())
                    .doesNotContain(password, Served.PASSWORD, admin.substring(admin.lastIndexOf('_')));
        }
        Files.delete(rig.data().resolve("secret.key"));
        assertThat(ConfigurationFile.read(rig.file()).server("shop").url()).isEqualTo(masked);
    }

    @Test
    void aRestrictedPublicationIsToOthersLikeOneThatDoesNotExist() {
        Served served = Served.listening(
                rig.without("s").server("theirs", anotherSubscriber().url()));
        String admin = served.login("admin", Role.ADMIN);
        String named = served.login("named", Role.OWNER, "sub");
        String other = served.login("other", Role.OWNER, "theirs");
        String viewer = served.login("viewer", Role.VIEWER);
        Supplier<List<Served.Answer>> asked = () -> Stream.of(other, viewer)
                .flatMap(token -> Stream.concat(
                        Stream.of(
                                        "GET /api/publications",
                                        "GET /api/publications/payroll",
                                        "DELETE /api/publications/payroll",
                                        "GET /api/subscriptions",
                                        "GET /api/subscriptions/wages",
                                        "GET /api/status",
                                        "GET /api/status?subscription=wages",
                                        "GET /api/history?of=wages",
                                        "GET /api/tail?name=payroll",
                                        "POST /api/subscriptions/wages/pause",
                                        "POST /api/subscriptions/wages/drop",
                                        "DELETE /api/subscriptions/wages",
                                        "POST /api/tasks/validate:wages/run",
                                        "GET /api/check")
                                .map(route -> served.ask(token, route)),
                        Stream.of("payroll", "payrol")
                                .map(name -> served.ask(
                                        token,
                                        "PUT /api/subscriptions/mine",
                                        Map.of("publication", name, "server", "theirs")))))
                .toList();
        List<Served.Answer> before = asked.get();

        served.ask(
                        admin,
                        "PUT /api/publications/payroll",
                        Map.of("server", "pub", "articles", "t", "restricted_to", List.of("sub")))
                .is(200);
        served.ask(named, "PUT /api/subscriptions/wages", Map.of("publication", "payroll", "server", "sub"))
                .is(200);
        served.remote(named, "wait").succeeded();

        assertThat(asked.get()).isEqualTo(before);
        Stream.of("GET /api/tasks", "GET /metrics", "GET /api/history")
                .forEach(route -> assertThat(served.ask(viewer, route).body()).doesNotContain("wages"));
        served.ask(named, "GET /api/publications").is(200, "payroll");
        served.ask(admin, "PUT /api/subscriptions/mine", Map.of("publication", "payroll", "server", "theirs"))
                .is(400, "is restricted");
    }

    @Test
    void loginsTokensAndRequestsHaveTheirLimits() {
        Served served = Served.listening(rig);
        Rig.eventually(
                () -> assertThat(served.told()).singleElement().asString().contains(served.url() + "/setup?code="));
        String admin = served.login("admin", Role.ADMIN);
        String owner = served.login("olga", Role.OWNER, "sub");
        Function<String, String> basic = login -> "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));

        served.ask(owner, "POST /api/tokens").is(403, "can't make another");
        JsonNode issued = served.send(
                        basic.apply("OLGA:" + Served.PASSWORD), "POST /api/tokens", "{\"label\": \"tail\"}")
                .json();
        Rig.eventually(() -> assertSame("t"));
        CompletableFuture<Rig.Result> tail = CompletableFuture.supplyAsync(
                () -> served.remote(issued.path("secret").asText(), "tail"), task -> new Thread(task).start());
        served.ask(issued.path("secret").asText(), "GET /api/me").is(200, "owner");
        served.remote(owner, "token", "revoke", issued.at("/token/id").asText()).succeeded();
        served.ask(issued.path("secret").asText(), "GET /api/me").is(401);
        assertThat(tail.join().code()).isEqualTo(1);

        served.ask(admin, "PUT /api/tasks/rotate", Map.of("server", "pub", "sql", "alter role x password 'hunter2'"))
                .is(200);
        served.ask(admin, "PUT /api/servers/odd", Map.of("url", "postgresql://app:1234/hunter2@db/x"));
        Stream.of("audit", "servers")
                .forEach(list -> assertThat(
                                served.ask(admin, "GET /api/" + list).is(200).body())
                        .doesNotContain("hunter2"));
        served.ask(admin, "DELETE /api/users/admin").is(409, "only admin");
        served.ask(admin, "POST /api/users", Map.of("name", "short", "role", "viewer", "password", "hunter2"))
                .is(400, "from 10 to");
        served.remote(admin, "user", "remove", "olga", "--yes").succeeded();
        served.login("olga", Role.VIEWER);
        served.ask(owner, "GET /api/me").is(401);

        served.ask(admin, "PUT /api/servers/x", "{\"url\": \"" + "x".repeat(Listener.LARGEST_BODY) + "\"}")
                .is(413);
        served.ask(admin, "PUT /api/servers/x", "[".repeat(100_000)).is(400, "isn't valid JSON");
        served.ask(admin, "GET /api/history?limit=many").is(400, "`limit`");
        served.ask(admin, "GET /api/history?limt=1").is(400, "unknown key");
        served.send("Basic !", "GET /api/me", "").is(401);
        served.send("Basic !", "POST /avatica", "").is(401);

        Rig.eventually(() -> served.send(basic.apply("olga:a wrong guess"), "GET /api/me", "")
                .is(429, "try again in"));
        served.send(basic.apply("admin:" + Served.PASSWORD), "GET /api/me", "").is(200);
    }

    @Test
    void aClientThatSendsAllBeforeItReadsLearnsThatItsBodyIsTooLarge() throws IOException {
        Served served = Served.listening(rig.without("s"));
        String admin = served.login("admin", Role.ADMIN);
        URI url = URI.create(served.url());
        byte[] body = new byte[7 * Listener.LARGEST_BODY];
        // A length that is far too large is refused before any of it has come.
        for (long declared : List.of((long) body.length, 1L << 40)) {
            try (Socket client = new Socket(url.getHost(), url.getPort())) {
                client.setSendBufferSize(16 << 10);
                client.getOutputStream()
                        .write(
                                "PUT /api/servers/x HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\nConnection: close\r\n\r\n"
                                        .formatted(url.getAuthority(), admin, declared)
                                        .getBytes(UTF_8));
                client.getOutputStream().write(body, 0, declared == body.length ? body.length : 1);
                assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
                        .startsWith("HTTP/1.1 413")
                        .contains("at most 1");
            }
        }
    }

    @Test
    void anotherProgramAtTheUrlIsNamedAsSuch() throws IOException {
        HttpServer proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        proxy.createContext("/", exchange -> {
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.sendResponseHeaders(403, 0);
            exchange.getResponseBody().write("{\"message\": \"Forbidden\"}".getBytes(UTF_8));
            exchange.close();
        });
        proxy.start();
        own(() -> proxy.stop(0));
        Rig.execute(
                        new Lifetime(),
                        "status",
                        "--url",
                        "http://127.0.0.1:" + proxy.getAddress().getPort(),
                        "--token",
                        "any")
                .failed("answered 403, and not as an Offprint would");
    }

    @Test
    void eachFailureDoublesTheWaitUpToAMinute() {
        AtomicLong nanos = new AtomicLong();
        Throttle throttle = new Throttle(2, nanos::get);
        List<Long> waits = new ArrayList<>();
        for (int i = 0; i < 9; i++) {
            throttle.count("ann");
            waits.add(throttle.delay("ann").toSeconds());
            nanos.addAndGet(throttle.delay("ann").toNanos());
        }
        assertThat(waits).containsExactly(0L, 1L, 2L, 4L, 8L, 16L, 32L, 60L, 60L);
        assertThat(throttle.delay("bob")).isZero();
    }
}
