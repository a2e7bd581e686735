package dev.offprint.service;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.distributor.Registration;
import dev.offprint.core.distributor.Registry;
import dev.offprint.core.feed.StoredFeed;
import dev.offprint.core.feed.Trouble;
import dev.offprint.core.journal.Journal;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Transaction;
import dev.offprint.core.pull.Presence;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.StoredLog;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How each subscription is doing, by the store alone, so that it can be asked while servers are down.
 *
 * @param running whether a distributor owns the store
 */
public record Status(boolean running, List<OfSubscription> subscriptions) {
    public enum State {
        /** Never synchronized. */
        NEW,
        STARTING,
        SNAPSHOTTING,
        REPLICATING,
        /** Nothing is wrong, and no distributor is running. */
        IDLE,
        /** For its schedule, or for the user to load a manual snapshot. */
        WAITING,
        RETRYING,
        STOPPED,
        PAUSED,
        DROPPED,
        /** No longer in the configuration, and not yet dropped. */
        LEFT_OVER;

        @JsonValue
        public String word() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /**
     * One subscription.
     *
     * @param deliver rows, events or tracking
     * @param refreshed when its last refresh finished
     * @param leftOver the tables that are no longer its articles, and not yet dropped
     * @param error why it has stopped, retries or waits
     * @param awaits while it waits, for what
     */
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record OfSubscription(
            String name,
            String publisher,
            String subscriber,
            String deliver,
            State state,
            @Nullable String position,
            Backlog backlog,
            @Nullable Latency latency,
            @Nullable String refreshed,
            List<String> leftOver,
            long skippedTransactions,
            long passedOverCommands,
            @Nullable String error,
            AgentStatus.@Nullable Awaited awaits,
            @Nullable Pull pull) {
        public OfSubscription in(State other, @Nullable String why) {
            return new OfSubscription(
                    name,
                    publisher,
                    subscriber,
                    deliver,
                    other,
                    position,
                    backlog,
                    latency,
                    refreshed,
                    leftOver,
                    skippedTransactions,
                    passedOverCommands,
                    why,
                    other == State.WAITING ? awaits : null,
                    pull);
        }
    }

    /** Of a subscription that another Offprint pulls, with the time at which that last sent anything. */
    public record Pull(
            String publication, String login, @Nullable String heard) {}

    /** What waits in the store. */
    public record Backlog(long transactions, long changes) {}

    /**
     * The two parts of the way from publisher to subscriber.
     *
     * @param logMs from the commit on the publisher until the store had it, for the last transaction applied
     * @param storeMs from then until the subscriber had it, or how long the oldest in the backlog has waited
     */
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record Latency(double logMs, double storeMs) {}

    public static Status of(Configuration configuration) {
        if (!configuration.home().exists()) {
            return new Status(
                    false,
                    configuration.subscriptions().values().stream()
                            .map(Status::fresh)
                            .toList());
        }
        try (DistributionStore store = configuration.home().open()) {
            return of(configuration, store, configuration.home().isOwned());
        }
    }

    public static Status of(Configuration configuration, DistributionStore store, boolean running) {
        Registry registry = Registry.in(store.catalog());
        Map<String, Registration> registered = registry.subscriptions().all();
        Set<String> paused = registered.values().stream()
                .filter(each -> each.mode() == Registration.Mode.PAUSED)
                .map(Registration::agent)
                .collect(toSet());
        Map<String, OfSubscription> all = new LinkedHashMap<>();
        configuration.subscriptions().forEach((name, subscription) -> all.put(name, fresh(subscription)));
        registered.forEach((name, registration) -> {
            Subscription configured = configuration.subscriptions().get(name);
            OfSubscription status = of(name, registration, store, running);
            if (registration.mode() == Registration.Mode.DROPPED) {
                all.computeIfPresent(name, (same, fresh) -> fresh.in(State.DROPPED, null));
            } else if (registration.mode() == Registration.Mode.DROPPING) {
                all.put(name, status.in(State.STOPPED, Registry.unfinishedDrop(name)));
            } else if (registration.mode() == Registration.Mode.EXPIRED) {
                all.put(
                        name,
                        new OfSubscription(
                                name,
                                status.publisher(),
                                status.subscriber(),
                                status.deliver(),
                                State.STOPPED,
                                null,
                                new Backlog(0, 0),
                                null,
                                null,
                                List.of(),
                                0,
                                0,
                                Registry.expired(name, registration.deliver()),
                                null,
                                status.pull()));
            } else if (status.pull() != null) {
                all.put(name, status);
            } else if (configured == null) {
                all.put(
                        name,
                        status.in(
                                State.LEFT_OVER,
                                "it is no longer in the configuration, and the store keeps its changes until `offprint drop "
                                        + name + "`"));
            } else if (paused.contains(registration.agent())) {
                all.put(name, status.in(State.PAUSED, status.error()));
            } else {
                all.put(
                        name,
                        registry.conflict(configured)
                                .map(why -> status.in(State.STOPPED, why))
                                .orElse(status));
            }
        });
        return new Status(running, List.copyOf(all.values()));
    }

    /** Of one subscription, which may be left over. */
    public static Status of(Configuration configuration, String name) {
        Status all = of(configuration);
        List<OfSubscription> named = all.subscriptions().stream()
                .filter(each -> each.name().equals(name))
                .toList();
        return new Status(all.running(), named.isEmpty() ? List.of(fresh(configuration.subscription(name))) : named);
    }

    private static OfSubscription fresh(Subscription subscription) {
        return new OfSubscription(
                subscription.name(),
                subscription.publisher().name(),
                subscription.server().name(),
                subscription.deliver().word(),
                State.NEW,
                null,
                new Backlog(0, 0),
                null,
                null,
                List.of(),
                0,
                0,
                null,
                null,
                null);
    }

    private static OfSubscription of(String name, Registration registration, DistributionStore store, boolean running) {
        AgentStatus agent =
                Registry.in(store.catalog()).agents().get(registration.agent()).orElse(AgentStatus.NEW);
        StoredLog.Backlog backlog = agent.place() == 0
                ? new StoredLog.Backlog(0, 0, 0)
                : store.log(registration.publisher()).backlog(agent.place());
        Latency latency = null;
        AgentStatus.Latency last = requireNonNullElse(agent.latency(), new AgentStatus.Latency(0, 0));
        if (backlog.transactions() > 0 || agent.latency() != null) {
            long oldest = backlog.transactions() > 0 ? Transaction.nowMicros() - backlog.oldestStoredMicros() : 0;
            // A running agent's place is written only a few times a second, so a young backlog may be applied already.
            long waited = oldest > (running ? 1_000_000 : 0) ? oldest : last.storeMicros();
            latency = new Latency(last.logMicros() / 1000.0, Math.max(0, waited) / 1000.0);
        }
        State state = switch (agent.state()) {
            case STOPPED -> State.STOPPED;
            case RETRYING -> running ? State.RETRYING : State.STOPPED;
            case STARTING -> running ? State.STARTING : State.IDLE;
            case SNAPSHOTTING -> running ? State.SNAPSHOTTING : State.IDLE;
            case REPLICATING -> running ? State.REPLICATING : State.IDLE;
        };
        Journal.Tally tally = new Journal(store.catalog(), registration.agent()).tally(name);
        String error = agent.error();
        AgentStatus.Awaited awaits = null;
        Trouble trouble = StoredFeed.trouble(store, registration.publisher()).orElse(null);
        if (error == null && trouble != null && registration.readsLog()) {
            error = trouble.message();
            state = running && trouble.kind().mayPass() ? State.RETRYING : State.STOPPED;
        } else if (error == null && agent.waiting().containsKey(name)) {
            AgentStatus.Wait wait = agent.waiting().get(name);
            error = wait.why();
            awaits = wait.failed() ? null : wait.awaited();
            state = wait.failed() ? State.STOPPED : State.WAITING;
        }
        return new OfSubscription(
                name,
                registration.publisher(),
                registration.subscriber(),
                registration.deliver().word(),
                state,
                agent.place() == 0 ? null : Position.format(agent.place()),
                new Backlog(backlog.transactions(), backlog.changes()),
                latency,
                agent.refreshedMicros() == 0
                        ? null
                        : Instant.ofEpochSecond(agent.refreshedMicros() / 1_000_000)
                                .toString(),
                agent.leftOver().getOrDefault(name, List.of()).stream()
                        .map(Name::name)
                        .toList(),
                tally.skippedTransactions(),
                tally.passedOverCommands(),
                error,
                awaits,
                registration.deliver() instanceof Deliver.Pull pull
                        ? new Pull(
                                pull.publication(),
                                pull.login(),
                                Presence.heard(store.catalog(), registration.agent())
                                        .map(time -> time.truncatedTo(ChronoUnit.SECONDS)
                                                .toString())
                                        .orElse(null))
                        : null);
    }
}
