package dev.offprint.testing.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.console.Console;
import dev.offprint.console.web.Links;
import dev.offprint.core.Lifetime;
import dev.offprint.core.Threads;
import dev.offprint.service.access.Role;
import dev.offprint.service.demo.Showroom;
import dev.offprint.service.operations.Operation;
import dev.offprint.service.operations.Tracing;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.Served;
import dev.offprint.testing.SqliteDb;
import dev.offprint.testing.Visitor;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the pages show and do, asked without a browser. */
class PagesTest extends Scenario<SqliteDb, SqliteDb> {
    private static final String ROWS = "/publications/guide/rows";
    private static final String REVIEW = "/subscriptions/guide/review";

    PagesTest() {
        super(SqliteDb::new, SqliteDb::new);
    }

    private static String draft(Served.Answer page) {
        return page.body().replaceFirst("(?s).*name=\"draft\" value=\"(\\w+).*", "$1");
    }

    @Test
    void aSecretIsKeptWhileAFormIsMendedAndNeverSentBack() {
        publisher.run("create table t (id int primary key)");
        Served served = Served.listening(rig);
        Visitor ada = Visitor.admin(served);
        Served.Answer refused = ada.post(
                "/servers/new",
                "name",
                "db",
                "url",
                "postgresql://app:sesame1@127.0.0.1:0/db",
                "password",
                "sesame2",
                "read",
                "often");
        assertThat(refused.is(422, "error-read", "value=\"often\"", "app:***@").body())
                .doesNotContain("sesame");
        Served.Answer tested = ada.post(
                "/servers/new",
                "name",
                "db",
                "url",
                "postgresql://app:***@127.0.0.1:0/db",
                "draft",
                draft(refused),
                "test",
                "true");
        assertThat(tested.is(200, "has found a problem").body()).doesNotContain("sesame");
        ada.post("/servers/new", "name", "db", "url", "postgresql://app:***@127.0.0.1:0/db", "draft", draft(tested))
                .is(200, "saved server db");
        assertThat(ada.get("/export.yaml")
                        .is(200, "${DB_PASSWORD}", "${DB_URL_PASSWORD}")
                        .body())
                .doesNotContain("sesame");

        ada.post("/servers/new", "name", "db", "url", "sqlite:other.db").is(422, "error-name");
        ada.post("/servers/db/edit", "url", "postgresql://app:***@127.0.0.1:0/db", "forget", "password")
                .is(200, "saved");
        assertThat(ada.get("/export.yaml").is(200, "${DB_URL_PASSWORD}").body()).doesNotContain("${DB_PASSWORD}");
        ada.get("/servers/pub/edit").is(200, "can be changed only there");
        ada.post("/servers/pub/edit", "url", "sqlite:other.db").is(422);
        ada.post("/servers/pub/edit", "test", "true").is(200, "The server answers");
        ada.post("/servers/db/delete").is(200, "deleted server");

        ada.post("/alerts/operators/new", "name", "dba", "email", "dba@example.com")
                .is(422, "error-email", "needs a mail server");
        ada.post("/alerts/smtp/new", "host", "127.0.0.1", "port", "1", "from", "offprint@example.com")
                .is(200, "saved mail server");
        ada.post("/alerts/operators/new", "name", "dba", "email", "dba@example.com")
                .is(200, "dba@example.com");
        ada.post("/alerts/rules/new", "name", "late", "on", "latency").is(422, "error-above");
        ada.post("/alerts/rules/new", "name", "late", "on", "latency", "above", "1h", "notify", "dba")
                .is(200, "above: 1h");
        ada.post("/tasks/new", "name", "mark", "server", "pub", "sql", "insert into t values (9)")
                .is(200, "saved task mark");
        ada.post("/tasks/mark/run").is(200, "queued mark");
        Rig.eventually(() -> ada.get("/tasks/history?of=mark").is(200, "succeeded"));
        ada.post("/users/new", "name", "olga", "password", Served.PASSWORD, "role", "owner", "servers", "sub")
                .is(200, "olga");
        ada.post("/account/tokens", "user", "olga", "label", "script").is(200, "offprint_");
        ada.get("/audit").is(200, "declare task mark", "add login olga as owner");
        new Visitor(served.url())
                .logIn("olga")
                .post(ROWS, "server", "sub", "article", "\"t\"", "preview", "0")
                .is(403, "enabled for publishing");
    }

    @Test
    void severalSubscribersAreMadeAtOnceAndSteered() {
        publisher.run(
                "create table t (id int primary key, v text)",
                "insert into t values (1, 'in'), (2, 'out')",
                "create table u (id int primary key)");
        SqliteDb other = anotherSubscriber();
        Served served = Served.listening(rig.without("s").server("other", other.url()));
        Visitor ada = Visitor.admin(served);
        List<String> fields = List.of(
                "server",
                "pub",
                "article",
                "\"t\"",
                "article",
                "\"*\"",
                "columns.0",
                "id",
                "columns.0",
                "v",
                "where.0",
                "v = 'in'",
                "name",
                "q",
                "save",
                "true");
        ada.post(
                        ROWS,
                        Stream.concat(fields.stream(), Stream.of("as.0", "a.b.c"))
                                .toArray(String[]::new))
                .is(422, "error-as.0");
        ada.post(ROWS, fields.toArray(String[]::new)).is(200, "saved publication q");
        ada.get("/publications/guide/tables?edit=q").is(200, "where: v = 'in'", "exclude: t");
        ada.post(REVIEW, "publication", "q", "server", "sub", "distribution.schedule", "often")
                .is(422, "error-distribution.schedule");
        ada.post(REVIEW, "publication", "q", "server", "sub", "server", "other", "sync", "manual", "confirm", "true")
                .is(200, "made subscription q_sub", "made subscription q_other");
        for (String name : List.of("q_sub", "q_other")) {
            Rig.eventually(() -> ada.get("/subscriptions/" + name).is(200, "I have loaded the files"));
            ada.post("/subscriptions/" + name + "/snapshot-load").is(200);
        }
        rig.await();
        assertThat(List.of(subscriber, other))
                .allSatisfy(db -> assertThat(db.table("t")).containsExactly("1|in"));
        assertThat(other.hasTable("u")).isTrue();

        subscriber.run("insert into u values (1)");
        publisher.run("insert into u values (1)");
        Rig.eventually(() -> ada.get("/subscriptions/q_sub").is(200, "Retry", "INSERT INTO u (id) VALUES (1)"));
        String transaction = ada.get("/subscriptions/q_sub/skip")
                .is(200, "INSERT INTO u")
                .body()
                .replaceFirst("(?s).*name=\"transaction\" value=\"([^\"]+).*", "$1");
        ada.post("/subscriptions/q_sub/skip", "transaction", transaction).is(200);
        Rig.eventually(() -> ada.get("/subscriptions/q_sub").is(200, "skipped 1 transaction"));
        ada.get("/transactions?subscription=q_sub&from=left-out").is(200, "INSERT INTO u");
        ada.post("/subscriptions/q_sub/pause").is(200, "Resume");
        ada.post("/subscriptions/q_sub/resume").is(200, "Pause");
        ada.get("/subscriptions/q_other/promote").is(200, "The subscription ends");
        ada.post("/subscriptions/q_other/promote").is(200, "promoted q_other");
        ada.get("/subscriptions/q_sub/drop").is(200, "is deleted", "stay, with their rows");
        ada.post("/subscriptions/q_sub/drop").is(200, "deleted subscription");
        assertThat(subscriber.table("t")).containsExactly("1|in");
        assertThat(subscriber.offprintObjects()).isEmpty();
    }

    @Test
    void aWaitOffersItsOwnButtonWhateverTheNames() {
        publisher.run("create table t (id int primary key)");
        Served served = Served.listening(rig.without("s"));
        Visitor ada = Visitor.admin(served);
        ada.post(
                        REVIEW,
                        "publication",
                        "p",
                        "server",
                        "sub",
                        "name",
                        "snapshot done",
                        "schedule",
                        "on-demand",
                        "confirm",
                        "true")
                .is(200);
        String page = Links.to("/subscriptions", "snapshot done");
        Rig.eventually(() -> ada.get(page).is(200, "Take the snapshot now"));
        ada.post(page + "/snapshot").is(200);
        Rig.eventually(() -> assertThat(subscriber.hasTable("t")).isTrue());
    }

    @Test
    void theDemoPrintsALinkThatLogsIn() {
        Console console = new Console();
        List<String> printed = new CopyOnWriteArrayList<>();
        CompletableFuture<Void> demo;
        try (Lifetime lifetime = new Lifetime()) {
            demo = Threads.start(
                    "demo",
                    () -> Showroom.run(List.of(console), console.invitation(Showroom.LOGIN), printed::add, lifetime));
            Rig.eventually(() -> assertThat(printed).anyMatch(line -> line.contains("/enter?code=")));
            Matcher link = Pattern.compile("(http://[^/]+)(/enter\\S+)").matcher(String.join(" ", printed));
            assertThat(link.find()).isTrue();
            Visitor visitor = new Visitor(link.group(1));
            visitor.get(link.group(2)).is(200, "reporting");
            Rig.eventually(() -> visitor.get("/").is(200, "3 of 3", "edge good flowing"));
        }
        demo.join();
        assertThat(printed).last().asString().contains("gone again");
    }

    @Test
    void aPullIsSetUpFromTheListAndShownAtBothEnds() {
        publisher.run("create table t (id int primary key)", "insert into t values (1)");
        Served hq = Served.listening(rig.without("s"));
        Visitor there = Visitor.admin(hq);
        there.post("/servers/new", "name", "west", "pull", "true").is(200, "It pulls");
        String token = hq.login("west", Role.OWNER, "west");
        Rig branch = own(new Rig(publisher, subscriber)).without("s").set("publications", Map.of());
        Visitor here = Visitor.admin(Served.listening(branch));

        here.post(
                        "/servers/distributors/new",
                        "name",
                        "hq",
                        "url",
                        hq.url(),
                        "token",
                        token.replaceFirst("_\\w{12}_", "_000000000000_"))
                .is(200, "Pull from it");
        here.get("/subscriptions/guide/subscribers?distributor=hq").is(422, "token", "Try again");
        here.post("/servers/distributors/hq/edit", "url", hq.url(), "token", token)
                .is(200);
        here.get("/subscriptions/guide/subscribers?distributor=hq").is(200, "p: *");
        here.post(REVIEW, "distributor", "hq", "publication", "p", "server", "sub")
                .is(200, "create table", "Confirm and start");
        here.post(REVIEW, "distributor", "hq", "publication", "p", "server", "sub", "confirm", "true")
                .is(200, "made subscription p_sub");
        branch.await();
        assertThat(subscriber.table("t")).containsExactly("1");
        here.get("/").is(200, "hq/p", "<small>pulled");
        there.get("/").is(200, "p@west", "pulls");
        there.get("/subscriptions/p@west").is(200, "last heard from", "Drop");
        there.get("/publications").is(200, "p@west");
        Rig.eventually(() -> {
            publisher.run("insert into t select max(id) + 1 from t");
            assertThat(hq.call(Tracing.PULSE, new Operation.Nothing())
                            .subscriptions()
                            .get("p@west"))
                    .isPositive();
        });
    }
}
