package dev.offprint.service.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.offprint.core.Json;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.model.Position;
import dev.offprint.core.validate.Verdicts;
import dev.offprint.service.Browse;
import dev.offprint.service.Changes;
import dev.offprint.service.Check;
import dev.offprint.service.Stops;
import dev.offprint.service.Tail;
import dev.offprint.service.Validate;
import dev.offprint.service.access.Caller;
import dev.offprint.service.access.Role;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What looks at servers and rows, and so is for owners. */
public final class Inspecting {
    private static final String ONE = "/api/subscriptions/{name}";
    private static final int USUAL_COMMANDS = 1000;
    private static final int MOST_REMOTE_COMMANDS = 10_000;
    private static final int LONGEST_VALUE = 200;
    private static final int LONGEST_REMOTE_VALUE = 10_000;

    /** With no subscriptions, all that the caller manages; with no articles, all of theirs. */
    public record Comparing(List<String> subscriptions, List<String> articles) {}

    /** As {@link Browse.Query}; {@code full} shows long values. */
    public record Browsing(
            String name,
            List<String> tables,
            @Nullable String from,
            @Nullable String to,
            @Nullable Integer limit,
            boolean leftOut,
            boolean full) {}

    /** As {@link Tail.Query}. */
    public record Tailing(
            @Nullable String name,
            List<String> tables,
            @Nullable String from,
            Deliver.@Nullable Before before,
            boolean follow) {}

    /** With no subscription, the one that tracks the table. */
    public record Tracked(
            @Nullable String subscription,
            String table,
            @Nullable Long since) {}

    public static final Operation<Operation.Nothing, Check.Report> CHECK = Operation.reading(
            "/api/check",
            "Tests connections, settings and privileges, and says what a sync would change",
            Role.OWNER,
            Operation.Nothing.class,
            new TypeReference<>() {},
            (call, none) -> Check.run(
                    call.rights().managedPart(), server -> call.caller().manages(server.name()), call.lifetime()));

    public static final Operation<Operation.Nothing, Map<String, List<String>>> CHECK_SQL = Operation.reading(
            "/api/check/sql",
            "The set-up of each publisher, as statements for a DBA",
            Role.ADMIN,
            Operation.Nothing.class,
            new TypeReference<>() {},
            (call, none) -> Check.scripts(call.configuration(), call.lifetime()));

    public static final Operation<Comparing, Validate.Report> VALIDATE = Operation.asking(
            "/api/validate",
            "Compares subscribers with their publishers",
            Role.OWNER,
            Comparing.class,
            new TypeReference<>() {},
            (call, input) -> validate(call, input, false));

    public static final Operation<Comparing, Validate.Report> REPAIR = Operation.changing(
            Operation.Method.POST,
            "/api/repair",
            "Compares, and mends the rows that differ",
            Role.OWNER,
            Comparing.class,
            new TypeReference<>() {},
            input -> "repair subscriptions" + Operation.only(input.subscriptions()) + Operation.only(input.articles()),
            (call, input) -> validate(call, input, true));

    public static final Operation<Operation.Nothing, List<Verdicts.Kept>> VALIDATIONS = Operation.reading(
            "/api/validations",
            "What the last validation of each subscription found",
            Role.OWNER,
            Operation.Nothing.class,
            new TypeReference<>() {},
            (call, none) -> call.rights().managedSubscriptions().stream()
                    .flatMap(each -> new Verdicts(call.catalog()).last(each.name()).stream())
                    .toList());

    public static final Operation<Browsing, Browse.Listing> BROWSE = Operation.reading(
            ONE + "/transactions",
            "Its stored transactions, or the commands that it has left out",
            Role.OWNER,
            Browsing.class,
            new TypeReference<>() {},
            Inspecting::browse);

    public static final Operation<Operation.Named, Stops.Failure> FAILURE = Operation.reading(
            ONE + "/failure",
            "The transaction that it has stopped at",
            Role.OWNER,
            Operation.Named.class,
            new TypeReference<>() {},
            (call, input) -> Stops.failure(
                    call.configuration(), call.rights().managed(input.name()).name()));

    public static final Operation<Watching.Which, List<Stops.SchemaChange>> DDL = Operation.reading(
            "/api/ddl",
            "The schema changes that wait",
            Role.OWNER,
            Watching.Which.class,
            new TypeReference<>() {},
            (call, which) -> Stops.schemaChanges(managing(call, which.subscription()), which.subscription()));

    public static final Operation<Tailing, Operation.Lines> TAIL = Operation.reading(
            "/api/tail",
            "A subscription's changes, each as a line of JSON",
            Role.OWNER,
            Tailing.class,
            Operation.LINES,
            Inspecting::tail);

    public static final Operation<Tracked, Operation.Lines> CHANGES = Operation.reading(
            "/api/changes",
            "A tracked table's versions as a line of JSON, and then a line for each key that has changed since one",
            Role.OWNER,
            Tracked.class,
            Operation.LINES,
            Inspecting::changes);

    static final List<Operation<?, ?>> ALL =
            List.of(CHECK, CHECK_SQL, VALIDATE, REPAIR, VALIDATIONS, BROWSE, FAILURE, DDL, TAIL, CHANGES);

    private Inspecting() {}

    /** The caller's part of the configuration, which must hold the subscription if one is named. */
    private static Configuration managing(Call call, @Nullable String subscription) {
        Optional.ofNullable(subscription).ifPresent(call.rights()::managed);
        return call.rights().managedPart();
    }

    private static Validate.Report validate(Call call, Comparing input, boolean repair) {
        input.subscriptions().forEach(call.rights()::managed);
        return Validate.run(
                call.rights().managedPart(), input.subscriptions(), input.articles(), repair, call.lifetime());
    }

    private static Browse.Listing browse(Call call, Browsing input) {
        Subscription subscription = call.rights().managed(input.name());
        // An answer over the network is made in the distributor's own heap.
        boolean local = call.caller().proof() == Caller.Proof.LOCAL;
        int limit = requireNonNullElse(input.limit(), USUAL_COMMANDS);
        if (limit < 1 || (!local && limit > (input.full() ? USUAL_COMMANDS : MOST_REMOTE_COMMANDS))) {
            throw ReplicationException.usage("the limit must be 1 or more"
                    + (local
                            ? ""
                            : ", and at most " + MOST_REMOTE_COMMANDS + ", or " + USUAL_COMMANDS
                                    + " with full values"));
        }
        return Browse.of(
                call.configuration(),
                new Browse.Query(
                        input.name(),
                        input.tables(),
                        input.from() == null ? null : Position.parse(input.from()),
                        input.to() == null ? Long.MAX_VALUE : Position.parse(input.to()),
                        limit,
                        input.leftOut(),
                        !input.full() ? LONGEST_VALUE : local ? Integer.MAX_VALUE : LONGEST_REMOTE_VALUE,
                        call.caller().manages(subscription.publisher().name()),
                        null));
    }

    private static Operation.Lines tail(Call call, Tailing input) {
        String name = input.name();
        Configuration own = call.rights().managedPart();
        if (name != null
                && own.subscriptions().values().stream()
                        .noneMatch(each -> each.publication().name().equals(name))) {
            call.rights().managed(name);
        }
        Tail.Query query = new Tail.Query(
                name,
                input.tables(),
                input.from() == null ? null : Position.parse(input.from()),
                input.before(),
                input.follow());
        return lines -> Tail.run(own, query, line -> lines.accept(new String(line, UTF_8)), call.lifetime());
    }

    private static Operation.Lines changes(Call call, Tracked input) {
        Configuration own = managing(call, input.subscription());
        Long since = input.since();
        return lines -> {
            if (since == null) {
                lines.accept(Json.write(Changes.versions(own, input.subscription(), input.table(), call.lifetime())));
            } else {
                Changes.since(
                        own,
                        input.subscription(),
                        input.table(),
                        since,
                        (versions, changes) -> {
                            lines.accept(Json.write(versions));
                            changes.forEach(lines);
                        },
                        call.lifetime());
            }
        };
    }
}
