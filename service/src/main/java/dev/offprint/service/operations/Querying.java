package dev.offprint.service.operations;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Value;
import dev.offprint.linked.LinkedSession;
import dev.offprint.linked.commit.InDoubt;
import dev.offprint.linked.commit.Recovery;
import dev.offprint.linked.connect.Linking;
import dev.offprint.linked.connect.Visitor;
import dev.offprint.service.access.Role;
import dev.offprint.service.config.Units;
import dev.offprint.service.linked.JsonRows;
import dev.offprint.service.linked.Visitors;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Statements over linked servers, what those hold, and the transactions that are in doubt. */
public final class Querying {
    /**
     * A script.
     *
     * @param password the caller's own, for a server that is passed it, where the request itself has none
     * @param limit the most rows of each result
     */
    public record Query(
            String sql,
            @Nullable List<Object> parameters,
            @Nullable String timeout,
            @Nullable String password,
            @Nullable Long limit) {
        @Override
        public String toString() {
            return sql;
        }
    }

    public record OfServer(String name, @Nullable String password) {}

    public record OfTable(
            String name,
            String schema,
            String table,
            @Nullable String password) {}

    /** A server, and whether it is passed the caller's own password. */
    public record Linked(String name, boolean passesOn) {}

    /** What to do with a transaction that is in doubt. */
    public enum Settlement {
        COMMIT,
        ROLLBACK,
        FORGET
    }

    public record Settling(String id, Settlement action) {}

    public static final Operation<Query, Operation.Lines> QUERY = Operation.asking(
            "/api/query",
            "Runs statements over the linked servers. Lines of JSON give each result's columns, its rows, and how each statement ended",
            Role.OWNER,
            Query.class,
            Operation.LINES,
            Querying::query);

    public static final Operation<Operation.Nothing, List<Linked>> SERVERS = Operation.reading(
            "/api/linked",
            "The linked servers on which the caller has an account",
            Role.OWNER,
            Operation.Nothing.class,
            new TypeReference<>() {},
            (call, nothing) -> {
                Linking linking = call.settings().linking();
                Visitor visitor = Visitors.of(call.caller(), null);
                return linking.linked().stream()
                        .filter(server -> linking.admits(visitor, server))
                        .map(server -> new Linked(server.name(), linking.passesOn(visitor, server)))
                        .toList();
            });

    public static final Operation<OfServer, List<LinkedSession.Place>> TABLES = Operation.asking(
            "/api/linked/{name}/tables",
            "A linked server's tables and views",
            Role.OWNER,
            OfServer.class,
            new TypeReference<>() {},
            (call, server) -> session(call, server.password()).tables(server.name(), call.lifetime()));

    public static final Operation<OfTable, List<LinkedSession.Described>> COLUMNS = Operation.asking(
            "/api/linked/{name}/columns",
            "The columns of a linked server's table",
            Role.OWNER,
            OfTable.class,
            new TypeReference<>() {},
            (call, named) -> session(call, named.password())
                    .columns(new LinkedSession.Place(named.name(), named.schema(), named.table()), call.lifetime()));

    public static final Operation<Operation.Nothing, Recovery.Survey> IN_DOUBT = Operation.reading(
            "/api/in-doubt",
            "The transactions across servers that are in doubt",
            Role.ADMIN,
            Operation.Nothing.class,
            new TypeReference<>() {},
            (call, nothing) -> recovery(call).survey());

    public static final Operation<Operation.Nothing, Recovery.Survey> RECOVER = Operation.changing(
            Operation.Method.POST,
            "/api/in-doubt",
            "Settles every transaction that the log decides, and gives those that remain",
            Role.ADMIN,
            Operation.Nothing.class,
            new TypeReference<>() {},
            nothing -> "settle the transactions in doubt",
            (call, nothing) -> recovery(call).settleAll());

    public static final Operation<Settling, Operation.Done> SETTLE = Operation.changing(
            Operation.Method.POST,
            "/api/in-doubt/{id}",
            "Commits, rolls back or forgets one transaction that is in doubt",
            Role.ADMIN,
            Settling.class,
            Operation.DONE,
            settling -> settling.action().name().toLowerCase(Locale.ROOT) + " transaction " + settling.id(),
            Querying::settle);

    static final List<Operation<?, ?>> ALL = List.of(QUERY, SERVERS, TABLES, COLUMNS, IN_DOUBT, RECOVER, SETTLE);

    private Querying() {}

    private static LinkedSession session(Call call, @Nullable String given) {
        if (given != null) {
            var unused = call.office()
                    .gate()
                    .byPassword(
                            call.caller().name(),
                            given,
                            "login " + call.caller().name());
        }
        return call.office().linked().open(Visitors.of(call.caller(), given != null ? given : call.password()));
    }

    public static @Nullable Duration timeout(@Nullable String given) {
        return given == null
                ? null
                : Units.duration(given)
                        .orElseThrow(() -> ReplicationException.usage(
                                "a time-out is a time with its unit, as in 30s or 15m, or 0 for none"));
    }

    private static Operation.Lines query(Call call, Query query) {
        LinkedSession session = session(call, query.password());
        session.setTimeout(timeout(query.timeout()));
        session.setMostRows(requireNonNullElse(query.limit(), Long.MAX_VALUE));
        List<Optional<Value>> parameters = Stream.ofNullable(query.parameters())
                .flatMap(List::stream)
                .map(JsonRows::parameter)
                .toList();
        return JsonRows.of(transcript -> transcript.playWhole(session, query.sql(), parameters, call.lifetime()));
    }

    private static Recovery recovery(Call call) {
        return call.office().linked().recovery(call.lifetime());
    }

    private static Operation.Done settle(Call call, Settling settling) {
        if (settling.action() == Settlement.FORGET) {
            recovery(call).forget(settling.id());
            return Operation.Done.of(settling.id() + " is forgotten");
        }
        recovery(call)
                .settle(
                        settling.id(),
                        InDoubt.Decision.valueOf(settling.action().name()))
                .ifPresent(doubt -> {
                    throw ReplicationException.stop(doubt.warning());
                });
        return Operation.Done.of(
                settling.id() + (settling.action() == Settlement.COMMIT ? " is committed" : " is rolled back"));
    }
}
