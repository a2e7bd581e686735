package dev.offprint.testing.linked;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.Json;
import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Sql;
import dev.offprint.service.access.Role;
import dev.offprint.testing.DuckDb;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.Served;
import dev.offprint.testing.SqliteDb;
import dev.offprint.testing.Visitor;
import java.io.IOException;
import java.net.URI;
import java.sql.Connection;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The command, the API, the console and Avatica's own driver, and who each connects as. */
class FacesTest extends Scenario<PostgresDb, MysqlDb> {
    private final Map<String, Object> servers = new LinkedHashMap<>();

    FacesTest() {
        super(PostgresDb::subscriber, MysqlDb::subscriber);
        publisher.run(
                "create table orders (id int primary key, customer int, total numeric(30, 2), placed timestamp)",
                "insert into orders select n, n % 2 + 1, 1234567890123456789.5, '2024-03-10 02:30:00.123456' from generate_series(1, 5000) n");
        subscriber.run(
                "create table customers (id int primary key, name text, since date)",
                "insert into customers values (1, '=Ann, \"A\"', '2020-02-29'), (2, '<b>Bo', null)");
        rig.without("s").set("publications", Map.of()).set("servers", servers);
        servers.put("shop", open(publisher.url()));
        servers.put("crm", open(subscriber.url()));
    }

    /** For every login, with the URL's own account. */
    private static Map<String, Object> open(String url) {
        String[] account = URI.create(url).getUserInfo().split(":", 2);
        return Map.of(
                "url",
                url,
                "other_logins",
                "fixed",
                "fixed_account",
                Map.of("user", account[0], "password", account[1]));
    }

    private static Connection connect(Served served, String serialization, String user, String password)
            throws SQLException {
        return DriverManager.getConnection(
                "jdbc:avatica:remote:url=%s/avatica;serialization=%s;authentication=BASIC;avatica_user=%s;avatica_password=%s"
                        .formatted(served.url(), serialization, user, password));
    }

    @Test
    void theCommandPrintsTablesCsvAndJsonHereAndFromElsewhere() {
        String query =
                "select c.Name, SUM(o.total), max(since) as \"First Day\" from crm.customers c join shop.orders o on o.customer = c.id where o.id < 4 group by c.name order by 1";
        Served served = Served.listening(rig);
        String token = served.login("ann", Role.OWNER);
        for (Function<String[], Rig.Result> command :
                List.<Function<String[], Rig.Result>>of(rig::offprint, arguments -> served.remote(token, arguments))) {
            assertThat(command.apply(new String[] {"query", query}).succeeded().out())
                    .isEqualTo("""
                    Name                 SUM(o.total)  First Day
                    ---------  ----------------------  ----------
                    <b>Bo      2469135780246913579.00  NULL
                    =Ann, "A"  1234567890123456789.50  2020-02-29
                    (2 rows)
                    """);
            assertThat(command.apply(new String[] {"query", "--csv", query})
                            .succeeded()
                            .out())
                    .isEqualTo(
                            "Name,SUM(o.total),First Day\n<b>Bo,2469135780246913579.00,\n\"'=Ann, \"\"A\"\"\",1234567890123456789.50,2020-02-29\n");
            assertThat(command.apply(new String[] {"query", "--json", query + " limit 1"})
                            .succeeded()
                            .out())
                    .isEqualTo("[{\"Name\":\"<b>Bo\",\"SUM(o.total)\":2469135780246913579.00,\"First Day\":null}]\n");
            command.apply(new String[] {"query", "select 1; insert into crm.customers (id) values (1)"})
                    .failed("server \"crm\"", "Duplicate");
        }
        served.ask(
                        token,
                        "POST /api/query",
                        Map.of("sql", "select name from crm.customers where id = ?", "parameters", List.of(2)))
                .is(200, "[\"<b>Bo\"]", "{\"done\":\"select\",\"rows\":1}");

        Visitor browser = new Visitor(served.url()).logIn("ann");
        browser.get("/query").is(200, "shop", "crm");
        browser.post("/query/tree", "server", "crm").is(200, "customers");
        browser.post("/query/tree", "server", "shop", "schema", "public", "table", "orders")
                .is(200, "numeric(30,2)");
        browser.post("/query", "sql", query).is(200, "&lt;b&gt;Bo", "2 rows");
        browser.post("/query", "sql", "select * from shop.orders").is(200, "The first 1000 rows");
        browser.post("/query", "sql", query, "explain", "yes").is(200, "crm: select");
        browser.post("/query", "sql", "select * from shop.none").is(422, "has no table none");
    }

    @Test
    void aStockAvaticaClientJoinsAndCommitsOnTwoServers() throws SQLException {
        Served served = Served.listening(rig);
        String token = served.login("ann", Role.OWNER);
        served.login("vic", Role.VIEWER);
        assertThatThrownBy(() -> connect(served, "protobuf", "ann", "a wrong password"))
                .hasMessageContaining("401");
        assertThatThrownBy(() -> connect(served, "protobuf", "vic", Served.PASSWORD))
                .hasMessageContaining("403");
        for (String serialization : List.of("protobuf", "json")) {
            try (Connection connection = connect(
                            served, serialization, "ann", serialization.equals("json") ? token : Served.PASSWORD);
                    Sql sql = new Sql(
                            connection, cause -> ReplicationException.stop(cause.getMessage(), cause), () -> {})) {
                assertThat(sql.list(
                                "select c.name, o.total, o.placed, c.since, cast(o.placed as timestamp(0)) from crm.customers c join shop.orders o on o.customer = c.id where c.id = ? and c.since < ?",
                                row -> List.of(
                                        row.getString(1),
                                        row.getBigDecimal(2).toString(),
                                        row.getString(3),
                                        row.getDate(4).toString(),
                                        row.getString(5)),
                                1,
                                Date.valueOf("2021-01-01")))
                        .hasSize(2500)
                        .containsOnly(List.of(
                                "=Ann, \"A\"",
                                "1234567890123456789.50",
                                "2024-03-10 02:30:00.123456",
                                "2020-02-29",
                                "2024-03-10 02:30:00"));
                assertThat(sql.listOf(
                                each -> each.getMetaData().getTables(null, null, "%", null),
                                row -> row.getString("TABLE_CAT") + "." + row.getString("TABLE_NAME")))
                        .containsExactly("shop.orders", "crm.customers");
                assertThat(sql.listOf(
                                each -> each.getMetaData().getColumns("crm", null, "customers", "%"),
                                row -> row.getString("COLUMN_NAME") + " " + row.getInt("DATA_TYPE")))
                        .containsExactly("id -5", "name 12", "since 91");

                sql.useTransactions();
                for (boolean commits : List.of(false, true)) {
                    assertThat(sql.update(
                                    "delete from shop.orders where id = (select max(id) from shop.orders where customer = ?)",
                                    2))
                            .isOne();
                    try (PreparedStatement insert = connection.prepareStatement(
                            "insert into crm.customers (id, name) select max(id) + 1, ? from crm.customers")) {
                        insert.setString(1, "it's 😀");
                        insert.addBatch();
                        insert.setNull(1, Types.VARCHAR);
                        insert.addBatch();
                        assertThat(insert.executeBatch()).containsExactly(1, 1);
                    }
                    (commits ? (Runnable) sql::commit : (Runnable) sql::rollback).run();
                }
                assertThatThrownBy(() -> sql.update("insert into shop.orders (id) values (1)"))
                        .hasMessageContaining("server \"shop\"")
                        .satisfies(thrown -> assertThat(thrown.getMessage()).doesNotContain("\tat "));
            }
        }
        assertThat(publisher.value("select count(*) from orders")).isEqualTo("4998");
        assertThat(subscriber.rows("select name from customers where id > 2 order by id"))
                .containsExactly("it's 😀", "NULL", "it's 😀", "NULL");
    }

    @Test
    void aCommandLoadsOnlyTheLibrariesThatItUses() throws InterruptedException {
        assertThat(rig.spawn(List.of("-verbose:class"), "sync").waitFor()).isZero();
        assertThat(rig.log()).contains("SyncCommand").doesNotContain("org.apache.calcite");
        assertThat(rig.spawn(List.of("-verbose:class"), "query", "begin; delete from crm.customers; commit")
                        .waitFor())
                .isZero();
        assertThat(rig.log()).contains("org.apache.calcite").doesNotContain("com.arjuna", "org.codehaus.janino.Parser");
    }

    @Test
    void eachModeDecidesWhoConnects() throws SQLException {
        String ann = "ann" + subscriber.name();
        subscriber.run(Stream.of(ann, "mapped", "fixed", "")
                .map(user -> "create user '%s'@'%%' identified by '%s'; grant select on %s.* to '%1$s'@'%%'"
                        .formatted(user, user.equals(ann) ? Served.PASSWORD : user, subscriber.name()))
                .toArray(String[]::new));
        own(() -> subscriber.run("drop user ''@'%', mapped, fixed"));
        servers.put(
                "closed",
                Map.of(
                        "url",
                        subscriber.url(),
                        "logins",
                        Map.of("Bo", Map.of("user", "mapped", "password", "mapped"))));
        servers.put("bare", Map.of("url", subscriber.url(), "other_logins", "anonymous"));
        servers.put("own", Map.of("url", subscriber.url(), "other_logins", "caller"));
        servers.put("one", Map.of("url", subscriber.url(), "other_logins", "fixed", "fixed_account", "fixed:fixed"));
        servers.put("guarded", Map.of("url", publisher.url(), "other_logins", "anonymous"));
        SqliteDb lite = own(SqliteDb.publisher());
        DuckDb duck = own(new DuckDb());
        duck.run("create table t as select 1 as id");
        servers.put("lite", Map.of("url", lite.url(), "other_logins", "anonymous"));
        servers.put("duck", Map.of("url", duck.url(), "other_logins", "anonymous"));
        Served served = Served.listening(rig);
        String token = served.login(ann, Role.OWNER);
        String admin = served.login("root", Role.ADMIN);
        Function<String, Map<String, String>> who =
                server -> Map.of("sql", "select * from openquery(" + server + ", 'select current_user()')");

        served.ask(token, "POST /api/query", who.apply("closed")).is(403, "has no account on server");
        served.ask(admin, "POST /api/query", who.apply("closed")).is(403, "has no account on server");
        served.ask(served.login("bo", Role.OWNER), "POST /api/query", who.apply("closed"))
                .is(200, "\"mapped@%\"");
        assertThat(rig.offprint("query", who.apply("closed").get("sql"))
                        .succeeded()
                        .out())
                .contains("admin@");
        served.ask(token, "POST /api/query", who.apply("bare")).is(200, "\"@%\"");
        served.ask(token, "POST /api/query", Map.of("sql", "select * from guarded.orders"))
                .is(502, "can't connect to server");
        served.ask(token, "POST /api/query", who.apply("one")).is(200, "\"fixed@%\"");
        served.ask(token, "POST /api/query", who.apply("own")).is(403, "a token has none");
        served.send(
                        "Basic " + Base64.getEncoder().encodeToString((ann + ":" + Served.PASSWORD).getBytes(UTF_8)),
                        "POST /api/query",
                        Json.write(who.apply("own")))
                .is(200, ann + "@%");
        try (Connection connection = connect(served, "protobuf", ann, Served.PASSWORD);
                ResultSet row = connection
                        .createStatement()
                        .executeQuery(who.apply("own").get("sql"))) {
            assertThat(row.next() ? row.getString(1) : "").isEqualTo(ann + "@%");
        }
        assertThat(served.ask(admin, "GET /api/export").is(200).body()
                        + served.ask(admin, "GET /api/servers").body())
                .doesNotContain("password: mapped", "\"mapped\"");

        new Visitor(served.url())
                .logIn("root")
                .post("/servers/new", "name", "typed", "url", subscriber.url(), "logins", "root: mapped:mapped")
                .is(200, "saved server typed");
        served.ask(admin, "POST /api/query", who.apply("typed")).is(200, "\"mapped@%\"");

        // An engine that runs inside the distributor gives a login its tables, and no other file.
        served.ask(token, "POST /api/query", Map.of("sql", "select * from duck.t, openquery(lite, 'select 2')"))
                .is(200, "[1,2]");
        served.ask(
                        token,
                        "POST /api/query",
                        Map.of(
                                "sql",
                                "select * from openquery(duck, 'select * from read_text(''" + rig.file() + "'')')"))
                .is(403, "only an admin");
        served.ask(
                        token,
                        "POST /api/query",
                        Map.of(
                                "sql",
                                "select * from openquery(lite, 'attach ''"
                                        + rig.data().resolve("store.db") + "'' as s')"))
                .is(403, "only an admin");
        served.ask(token, "POST /api/query", Map.of("sql", "select read_text('" + rig.file() + "') from duck.t"))
                .is(400, "No match found for function");
    }

    @Test
    void aScriptEndsAtAResultThatCannotBeWritten() throws IOException {
        rig.withFullOutput("query", "--csv", "select * from crm.customers; delete from crm.customers")
                .failed("standard output can't be written");
        rig.withFullOutput("status", "--json").failed("standard output can't be written");
        assertThat(subscriber.table("customers")).hasSize(2);
    }

    @Test
    void aScriptThatFailsLateSaysWhyFromElsewhere() {
        publisher.run(
                "create function slow() returns trigger language plpgsql as $$ begin perform pg_sleep(2.5); return new; end $$",
                "create trigger slow before insert on orders for each row execute function slow()");
        Served served = Served.listening(rig);
        served.remote(
                        served.login("ann", Role.OWNER),
                        "query",
                        "delete from crm.customers; insert into shop.orders (id) values (1)")
                .failed("statement 2", "duplicate");
    }
}
