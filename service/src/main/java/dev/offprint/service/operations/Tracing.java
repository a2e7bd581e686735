package dev.offprint.service.operations;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.Activity;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Transaction;
import dev.offprint.core.store.StoredLog;
import dev.offprint.service.Browse;
import dev.offprint.service.Status;
import dev.offprint.service.access.Role;
import dev.offprint.service.config.Units;
import dev.offprint.service.monitor.Trends;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What is flowing: speeds, snapshots under way, the recent past, and the rows in the store. */
public final class Tracing {
    private static final String ONE = "/api/subscriptions/{name}";
    private static final int USUAL_COMMANDS = 50;
    private static final int MOST_COMMANDS = 1000;
    private static final int LONGEST_VALUE = 500;

    /**
     * The last few seconds. What has no figure yet is absent.
     *
     * @param publishers the changes that each has had stored in a second
     * @param subscriptions the changes that the agent of each has applied in a second
     * @param snapshots by subscription, those that its agent has under way
     */
    public record Pulse(
            Map<String, Double> publishers,
            Map<String, Double> subscriptions,
            Map<String, Activity.Copying> snapshots) {}

    /** With no span, the shortest. */
    public record Charting(String name, Trends.@Nullable Span span) {}

    /**
     * Where to look, and for what.
     *
     * @param text what a value must hold, in any letter case
     * @param from a transaction, or {@code pending}, {@code latest} or a time ago, such as 5m
     * @param after how many commands of that transaction to pass
     */
    public record Searching(
            String name,
            List<String> tables,
            @Nullable String text,
            @Nullable String from,
            @Nullable Long after,
            @Nullable Integer limit) {}

    public static final Operation<Operation.Nothing, Pulse> PULSE = Operation.reading(
            "/api/pulse",
            "The speed of each publisher and subscription, and the snapshots under way",
            Role.VIEWER,
            Operation.Nothing.class,
            new TypeReference<>() {},
            (call, none) -> pulse(call));

    public static final Operation<Charting, List<Trends.Point>> TREND = Operation.reading(
            ONE + "/trend",
            "Its speed, backlog and latency over the last quarter of an hour, or day",
            Role.VIEWER,
            Charting.class,
            new TypeReference<>() {},
            Tracing::trend);

    public static final Operation<Operation.Named, List<String>> ARTICLES = Operation.reading(
            ONE + "/articles",
            "The names under which its tables arrive, once it is set up",
            Role.OWNER,
            Operation.Named.class,
            new TypeReference<>() {},
            (call, input) -> Browse.articles(call.catalog(), call.rights().managed(input.name())));

    public static final Operation<Searching, Browse.Listing> SEARCH = Operation.reading(
            ONE + "/search",
            "Its stored commands with their values before and after, a bounded stretch of the store at a time",
            Role.OWNER,
            Searching.class,
            new TypeReference<>() {},
            Tracing::search);

    static final List<Operation<?, ?>> ALL = List.of(PULSE, TREND, ARTICLES, SEARCH);

    private Tracing() {}

    private static Pulse pulse(Call call) {
        Pulse pulse = new Pulse(new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
        call.office().monitor().ifPresent(monitor -> {
            pulse.publishers().putAll(monitor.trends().publishers());
            for (Status.OfSubscription each :
                    Watching.status(call, new Watching.Which(null)).subscriptions()) {
                monitor.trends()
                        .speed(each.name())
                        .ifPresent(speed -> pulse.subscriptions().put(each.name(), speed));
            }
            Map<String, Activity.Copying> snapshots = monitor.snapshots();
            for (Subscription each : call.rights().subscriptions()) {
                // A shared agent's snapshot names the tables of all its subscriptions.
                if (call.configuration().subscriptions().values().stream()
                        .filter(other -> other.agent().equals(each.agent()))
                        .allMatch(call.rights()::sees)) {
                    Optional.ofNullable(snapshots.get(each.name()))
                            .ifPresent(copying -> pulse.snapshots().put(each.name(), copying));
                }
            }
        });
        return pulse;
    }

    private static List<Trends.Point> trend(Call call, Charting input) {
        var unused = Watching.status(call, new Watching.Which(input.name()));
        return call.office()
                .monitor()
                .map(monitor ->
                        monitor.trends().of(input.name(), requireNonNullElse(input.span(), Trends.Span.QUARTER)))
                .orElse(List.of());
    }

    private static Browse.Listing search(Call call, Searching input) {
        Subscription subscription = call.rights().managed(input.name());
        int limit = Operation.limit(input.limit(), USUAL_COMMANDS, MOST_COMMANDS);
        StoredLog log = call.office().store().log(subscription.publisher().name());
        return Browse.of(
                call.configuration(),
                new Browse.Query(
                        input.name(),
                        input.tables(),
                        start(log, requireNonNullElse(input.from(), "pending"), limit),
                        Long.MAX_VALUE,
                        limit,
                        false,
                        LONGEST_VALUE,
                        call.caller().manages(subscription.publisher().name()),
                        new Browse.Search(
                                requireNonNullElse(input.text(), ""), requireNonNullElse(input.after(), 0L))));
    }

    private static @Nullable Long start(StoredLog log, String from, int limit) {
        if (from.equals("pending")) {
            return null;
        } else if (from.equals("latest")) {
            // The last place that leaves half a page, so that the newest is on it too.
            return Math.max(0, firstWhere(log, rest -> rest.changes() < limit / 2) - 1);
        } else if (from.contains("/")) {
            return Position.parse(from);
        }
        long since = Transaction.nowMicros()
                - 1000
                        * Units.duration(from)
                                .filter(time -> time.toDays() < 36_500)
                                .orElseThrow(
                                        () -> ReplicationException.usage(
                                                "`from` must be a transaction, as in 0/1A2B3C8, a time ago, as in 5m, pending or latest"))
                                .toMillis();
        return firstWhere(log, rest -> rest.transactions() == 0 || rest.oldestStoredMicros() >= since);
    }

    /** The first place from which on what is stored passes a test, as all later ones do. */
    private static long firstWhere(StoredLog log, Predicate<StoredLog.Backlog> test) {
        Optional<StoredLog.Extent> extent = log.extent();
        long low = extent.map(StoredLog.Extent::floor).orElse(0L);
        long high = extent.map(each -> each.head().place()).orElse(0L);
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (test.test(log.backlog(middle))) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low + 1;
    }
}
