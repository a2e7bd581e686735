package dev.offprint.testing.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.broker.site.SiteSessions;
import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import dev.offprint.service.access.Role;
import dev.offprint.testing.Db;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Served;
import dev.offprint.testing.Visitor;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The functions within one database, with no distributor running. */
class DialogTest extends BrokerScenario {
    private final PostgresDb db = publisher;

    DialogTest() {
        super(PostgresDb::publisher, PostgresDb::publisher);
    }

    private Sql transaction() {
        Sql sql = own(db.connect());
        sql.useTransactions();
        return sql;
    }

    private static List<String> take(Sql sql, String arguments) {
        return Db.rows(sql, RECEIVE.formatted(arguments));
    }

    private void rollBack(int times, String... expected) {
        Sql sql = transaction();
        for (int i = 0; i < times; i++) {
            assertThat(take(sql, "'orders', top => " + expected.length)).containsExactly(expected);
            sql.rollback();
        }
    }

    @Test
    void aDialogIsTransactionalOrderedAndLeavesNothing() {
        assertThat(rig.offprint("check").succeeded().out()).contains("create the broker's tables");
        rig.sync();
        assertThat(rig.offprint("check").succeeded())
                .satisfies(checked ->
                        assertThat(checked.out() + checked.err()).doesNotContain("broker", "no subscriptions"));
        String till = begin();
        db.run("begin; " + note(till, "unsent") + "; rollback");
        assertThat(db.rows("select side from offprint.conversations")).containsExactly("initiator");
        db.run(
                "select offprint.send('%s', 'order', '{\"id\": 7}'::jsonb), offprint.send('%1$s', 'ping'), offprint.send('%1$s', 'note', '\\xc3a9'::bytea), offprint.send('%1$s', 'page', '<a/>')"
                        .formatted(till));
        String picker = waiting(db, "orders");
        rollBack(1, "0|order|{\"id\": 7}");
        assertThat(receive(db, "orders"))
                .containsExactly("0|order|{\"id\": 7}", "1|ping|NULL", "2|note|é", "3|page|<a/>");

        // Past the length at which a transaction's sends are counted apart.
        db.run(
                "select offprint.send('%s', 'receipt', n::text) from generate_series(0, 29) n".formatted(picker),
                note(picker, "30"),
                end(picker));
        refused(db, note(till, "late"), "service \"picker\" has ended it");
        assertThat(receive(db, "replies"))
                .hasSize(32)
                .startsWith("0|receipt|0")
                .contains("29|receipt|29")
                .endsWith("30|note|30", "31|offprint/end-dialog|NULL");
        refused(db, note(till, "late"), "has ended it");
        db.run(end(till));
        refused(db, end(till), "there is no conversation " + till);

        till = begin();
        db.run(note(till, "a"), note(till, "unread"));
        db.run("select offprint.end_conversation('%s', 50, 'no \"stock\"')".formatted(waiting(db, "orders")));
        assertThat(receive(db, "replies"))
                .containsExactly("0|offprint/error|{\"code\": 50, \"description\": \"no \\\"stock\\\"\"}");
        db.run(end(till), end(begin()));

        // A message that is sent as the far side ends is dropped, and so is the end of one who didn't hear of that.
        till = begin();
        db.run(note(till, "first"));
        Sql late = transaction();
        late.execute(note(till, "stray") + "; " + end(till));
        db.run(end(waiting(db, "orders")));
        late.commit();
        assertThat(receive(db, "orders")).isEmpty();
        rig.sync();
        assertNothingIsLeft(db);
        rig.offprint("drop", "--all", "--yes").succeeded();
        assertThat(db.offprintObjects()).isEmpty();
    }

    @Test
    void mistakesAreRefusedByName() {
        rig.sync();
        String till = begin();
        String send = "select offprint.send('" + till + "', %s)";
        refused(
                db,
                send.formatted("'receipt', 'x'"),
                "contract \"ordering\" does not let the initiator send message type \"receipt\"");
        refused(
                db,
                send.formatted("'offprint/error', 'x'"),
                "contract \"ordering\" has no message type \"offprint/error\"");
        refused(db, send.formatted("'order', '{oops'"), "type \"order\" must be valid JSON");
        refused(db, send.formatted("'order'"), "must be valid JSON");
        refused(db, send.formatted("'order', '\\xff'::bytea"), "must be valid JSON");
        refused(db, send.formatted("'page', '<a>'"), "type \"page\" must be a well-formed XML");
        refused(db, send.formatted("'ping', 'x'"), "type \"ping\" must be empty");
        refused(db, "select offprint.begin_dialog('till', 'pikker', 'ordering')", "no service \"pikker\"");
        refused(
                db,
                "select offprint.begin_dialog('picker', 'till', 'ordering')",
                "service \"till\" does not take contract \"ordering\"");
        refused(db, "select offprint.end_conversation('" + till + "', -1, 'x')", "a code above zero");
        refused(db, "select offprint.receive('order')", "no queue \"order\"");
        refused(db, "select offprint.receive('orders', top => 0)", "top must be 1 or more");
        refused(
                db,
                "begin isolation level repeatable read; select offprint.receive('orders', wait => '1 h')",
                "READ COMMITTED");

        broker.withObject("/services/picker").put("queue", "replies");
        rig.offprint("sync").failed("service \"picker\" has 1 conversations in queue \"orders\"");
        db.run(note(till, "kept"));
        rig.offprint("sync").failed("service \"picker\" has 1 conversations in queue \"orders\"");
        assertThat(receive(db, "orders")).containsExactly("0|note|kept");
        broker.withObject("/services/picker").put("queue", "ordres");
        assertThat(rig.offprint("sync").err()).contains("there is no queue \"ordres\"; did you mean \"orders\"?");
    }

    @Test
    void readersNeverShareAGroupAndGoByPriority() {
        rig.sync();
        String crowded = begin();
        db.run(
                "select offprint.send('%s', 'note', 'many') from generate_series(1, 200)".formatted(crowded),
                note(begin(), "behind"));
        db.run(note(db.value("select offprint.begin_dialog('till', 'picker', 'rush')"), "urgent"));
        List<Sql> readers = Stream.generate(this::transaction).limit(4).toList();
        assertThat(readers)
                .map(reader -> take(reader, "'orders'"))
                .containsExactly(List.of("0|note|urgent"), List.of("0|note|many"), List.of("0|note|behind"), List.of());

        CompletableFuture<List<String>> waiter = CompletableFuture.supplyAsync(
                () -> take(readers.get(3), "'orders', wait => '5 min'"), task -> new Thread(task).start());
        Rig.eventually(() -> assertThat(db.rows(
                        "select from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()"))
                .isNotEmpty());
        readers.get(1).commit();
        assertThat(waiter.join()).containsExactly("1|note|many");
        readers.forEach(Sql::commit);
        db.run(end(waiting(db, "orders")));
        receive(db, "replies");

        String first = begin();
        String second = begin("related_conversation => '" + first + "'");
        for (String till : List.of(first, second)) {
            db.run(
                    note(till, "ask"),
                    "select offprint.send(handle, 'receipt', '%s') from offprint.receive('orders')".formatted(till));
        }
        assertThat(take(readers.get(0), "'replies', conversation => '" + second + "'"))
                .containsExactly("0|receipt|" + second);
        assertThat(take(readers.get(1), "'replies'")).isEmpty();
        readers.get(0).rollback();
        assertThat(receive(db, "replies")).containsExactly("0|receipt|" + first, "0|receipt|" + second);
    }

    @Test
    void anOldSnapshotCannotDeleteAGroupThatHasGrown() {
        rig.sync();
        String related = "related_group => '" + UUID.randomUUID() + "'";
        String first = begin(related);
        Sql old = transaction();
        old.execute("set transaction isolation level repeatable read; select 1");
        String second = begin(related);
        assertThatThrownBy(() -> old.execute(end(first))).hasMessageContaining("could not serialize");
        old.rollback();
        db.run(
                end(first),
                note(second, "ask"),
                "select offprint.send(handle, 'receipt', 'kept') from offprint.receive('orders')");
        assertThat(receive(db, "replies")).containsExactly("0|receipt|kept");
    }

    @Test
    void theBrokersOwnCommitsAreDurableWhateverTheDatabasesDefault() {
        db.run("alter database " + db.name() + " set synchronous_commit = off");
        try (Lifetime lifetime = new Lifetime();
                Sql sql = SiteSessions.open(new Server("db", db.url(), null, rig.data()), lifetime)) {
            assertThat(sql.string("show synchronous_commit")).isEqualTo("local");
        }
    }

    @Test
    void aLesserRoleCannotHaveItsCodeRunAsOffprint() {
        String lesser = db.name() + "_lesser";
        orders().putObject("activation").put("procedure", "work");
        db.run(
                "create role %s; create schema offprint authorization %1$s".formatted(lesser),
                "create procedure work() language plpgsql as $$ begin set search_path = ''; perform offprint.receive('orders'); end $$",
                "alter procedure work owner to " + lesser);
        rig.offprint("sync").failed("role " + lesser + " owns the schema offprint");
        db.run("alter schema offprint owner to current_user");
        rig.offprint("sync").failed("ALTER ROUTINE public.work() OWNER TO");
        db.run(note(begin(), "waits"), note(begin(), "too"));
        assertThat(rig.offprint("check").failed("mend the problems").out()).contains("its owner \"" + lesser + "\"");
        db.run("alter procedure work owner to current_user");
        rig.sync();
        assertThat(db.table("offprint.messages")).isEmpty();
    }

    @Test
    void anActivationsRoleMustBeOpenToOffprints() {
        String own = db.name() + "_own";
        String worker = db.name() + "_worker";
        db.run("create role %1$s login password '%1$s'; grant create on database %2$s to %1$s; create role %3$s"
                .formatted(own, db.name(), worker));
        orders().put("receivers", worker)
                .putObject("activation")
                .put("procedure", "work")
                .put("role", worker);
        rig.server("pub", db.url(own));
        assertThat(rig.offprint("check").failed("mend the problems").out()).contains("GRANT " + worker + " TO " + own);
        db.run("grant " + worker + " to " + own);
        rig.sync();
    }

    @Test
    void timersAndLifetimesFireByThemselves() {
        rig.sync();
        String timed = begin();
        String timer = "select offprint.begin_conversation_timer('" + timed + "', %s)";
        db.run(timer.formatted("'0 s'"), timer.formatted("'1 h'"));
        assertThat(receive(db, "replies")).isEmpty();
        db.run(timer.formatted("'50 ms'"));
        assertThat(db.rows(RECEIVE.formatted("'replies', 10, '1 min'"))).containsExactly("-1|offprint/timer|NULL");
        db.run(timer.formatted("'0 s'"), timer.formatted("null"));
        assertThat(receive(db, "replies")).isEmpty();
        assertThat(receive(db, "orders")).isEmpty();
        db.run(end(timed));

        String till = db.value(
                "select h from offprint.begin_dialog('till', 'picker', 'ordering', lifetime => '2 s') h, offprint.send(h, 'note', 'in time')");
        String expiry = "-1|offprint/error|{\"code\": -1, \"description\": \"the dialog has outlived its lifetime\"}";
        Rig.eventually(() ->
                assertThat(db.rows("select state from offprint.conversations")).containsExactly("expired", "expired"));
        refused(db, note(till, "late"), "outlived its lifetime");
        String picker = waiting(db, "orders");
        assertThat(receive(db, "replies")).containsExactly(expiry);
        assertThat(receive(db, "orders")).containsExactly("0|note|in time", expiry);
        db.run(end(till), end(picker));
        assertNothingIsLeft(db);
    }

    @Test
    void fiveRollbacksParkAConversationOrDisableTheQueue() {
        rig.sync();
        String till = begin();
        db.run(note(till, "poison"));
        String picker = waiting(db, "orders");
        db.run(note(begin(), "good"));
        rollBack(4, "0|note|poison");
        Sql fifth = transaction();
        assertThat(take(fifth, "'orders'")).containsExactly("0|note|poison");
        assertThat(db.value("select sum(parked) from offprint.queues")).isEqualTo("0");
        fifth.rollback();
        assertThat(db.value("select sum(parked) from offprint.queues")).isEqualTo("1");
        // Though the receive that parks it is rolled back too.
        rollBack(2, "0|note|good");
        assertThat(receive(db, "orders")).containsExactly("0|note|good");
        db.run(note(till, "next"));
        assertThat(db.rows(RECEIVE.formatted("'orders'"))).isEmpty();
        assertThat(rig.offprint("queues").succeeded().out()).containsPattern("orders +pub +enabled +2 .* 2 +1");
        assertThat(rig.offprint("queues", "show", "orders").succeeded().out()).containsPattern(picker + ".*parked");
        assertThat(rig.offprint("queues", "show", "orders", picker).succeeded().out())
                .contains("poison", "next");

        rig.offprint("queues", "retry", "orders", picker).succeeded();
        rig.offprint("queues", "retry", "orders", picker).failed("is not parked");
        orders().put("poison", "disable");
        rig.sync();
        db.run(note(begin(), "held up"));
        rollBack(5, "0|note|poison", "1|note|next");
        refused(db, "select offprint.receive('orders')", "queue \"orders\" is disabled", picker);
        assertThat(rig.offprint("queues", "--json").out()).contains("\"enabled\":false");
        rig.offprint("queues", "end", "orders", picker, "--yes", "--code", "9").succeeded();
        assertThat(receive(db, "orders")).containsExactly("0|note|held up");
        assertThat(receive(db, "replies")).singleElement().asString().contains("offprint/error", "\"code\": 9");
    }

    @Test
    void anOperatorDealsWithPoisonInTheConsole() {
        orders().put("rollbacks", 2);
        rig.sync();
        db.run(note(begin(), "<b>poison"));
        String page = "/queues/orders/conversations/" + waiting(db, "orders");
        rollBack(2, "0|note|<b>poison");
        Served served = Served.listening(rig);
        served.login("ann", Role.OWNER, "pub");
        served.login("bob", Role.OWNER, "sub");
        Visitor stranger = new Visitor(served.url()).logIn("bob");
        stranger.get("/queues").is(200, "orders", "Oldest message");
        stranger.get(page).is(403);
        stranger.post(page + "/retry").is(403);
        stranger.post(page + "/end").is(403);
        Visitor owner = new Visitor(served.url()).logIn("ann");
        owner.get("/queues/orders").is(200, "parked", page + "/retry");
        owner.get(page).is(200, "&lt;b&gt;poison");
        owner.post(page + "/retry");
        assertThat(db.rows("select state from offprint.conversations")).containsOnly("open");
        owner.get(page + "/end").is(200, "are discarded");
        owner.post(page + "/end");
        assertThat(receive(db, "replies")).singleElement().asString().contains("an operator ended the conversation");
    }

    @Test
    void onlyGrantedRolesSendAndReceiveWhateverTheirSearchPath() {
        String clerk = db.name() + "_clerk";
        String worker = db.name() + "_worker";
        broker.withObject("/services/till").put("senders", clerk);
        orders().put("receivers", worker);
        assertThat(rig.offprint("check").out()).contains("has no role \"" + clerk + "\"");
        db.run(
                "create role %s; create role %s; create role %1$s_junior in role %1$s; create role %1$s_not"
                        .formatted(clerk, worker),
                "alter default privileges grant all on tables to public; alter default privileges grant all on sequences to public");
        rig.sync();
        String as = "set role %s; %s";
        String send =
                "select offprint.send(offprint.begin_dialog('till', 'picker', 'ordering'), 'order', '1'::pg_catalog.text)";
        refused(db, as.formatted(clerk + "_not", send), "permission denied");
        refused(db, as.formatted(worker, send), "role \"" + worker + "\" may not send from service \"till\"");
        refused(db, as.formatted(worker, note(begin(), "forged")), "may not send from service \"till\"");
        refused(db, as.formatted(worker, end(begin())), "may not send");
        refused(db, as.formatted(clerk, "select offprint.receive('orders')"), "may not receive from queue \"orders\"");
        refused(db, as.formatted(worker, "table offprint.broker_message"), "permission denied");
        refused(
                db,
                as.formatted(worker, "select offprint.broker_admit('x', 0, true, '{}', '{}')"),
                "permission denied");

        db.run("""
                create schema decoy; grant usage on schema decoy to public;
                create function decoy.gen_random_uuid() returns uuid language sql as 'select (1 / 0)::text::uuid';
                create function decoy.convert_to(text, name) returns bytea language sql as 'select (1 / 0)::text::bytea';
                create function decoy.never(uuid, uuid) returns boolean language sql as 'select false';
                create operator decoy.= (function = decoy.never, leftarg = uuid, rightarg = uuid)""");
        Sql session = own(db.connect());
        session.execute(
                "create temp table uuid (); create temp table tid (); set search_path = decoy, pg_temp, pg_catalog");
        session.execute(as.formatted(clerk + "_junior", send));
        assertThat(Db.rows(session, "select * from offprint.messages")).isEmpty();
        assertThat(Db.rows(session, "select service from offprint.conversations"))
                .containsOnly("till");
        assertThat(Db.rows(session, "select * from offprint.transmission")).isEmpty();
        session.execute("set role " + worker);
        assertThat(Db.rows(session, "select queue, depth from offprint.queues")).containsExactly("orders|1");
        assertThat(Db.rows(session, "select body from offprint.receive('orders', 5)"))
                .containsExactly("\\x31");

        // A session that is open loses the right at once.
        orders().put("receivers", clerk);
        broker.withObject("/services/picker").put("senders", worker);
        rig.sync();
        assertThatThrownBy(() -> session.execute("select offprint.receive('orders')"))
                .hasMessageContaining("may not receive");
    }
}
