package dev.offprint.core.distributor;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.apply.Halt;
import dev.offprint.core.apply.Standstill;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Source;
import dev.offprint.core.model.Name;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.validate.Meetings;
import dev.offprint.core.validate.TableVerdict;
import dev.offprint.core.validate.Validation;
import dev.offprint.core.validate.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Validates one subscription beside the agents of this process, on the calling thread. */
final class Validating implements Meetings.Host {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration LONGEST_RETRYING = Duration.ofSeconds(15);

    private final Configuration configuration;
    private final Registry registry;
    private final Agents agents;
    private final Subscription subscription;
    private final AgentId id;
    private final Source source;
    private final Lifetime lifetime;
    private boolean metStop;
    private boolean still;

    Validating(DistributionStore store, Agents agents, Subscription subscription, Lifetime lifetime) {
        this.configuration = agents.configuration();
        this.registry = Registry.in(store.catalog());
        this.agents = agents;
        this.subscription = subscription;
        this.id = new AgentId(store.id(), subscription.agent());
        this.source = agents.source(subscription.publisher());
        this.lifetime = lifetime;
    }

    /** Fails, as busy, only if the lifetime ends. */
    Verdict run(List<String> articles, boolean repairs, boolean tablesAreStill) {
        still = tablesAreStill;
        try {
            agents.holdbacks().obstacle(subscription).ifPresent(obstacle -> {
                throw obstacle;
            });
            if (registry.subscriptions().get(subscription.name()).isEmpty()) {
                throw ReplicationException.stop("it has yet to be set up; run `offprint sync`");
            }
            source.look();
            Meetings meetings = new Meetings(
                    this, id, requireNonNull(configuration.agents().get(id.name())), configuration.data(), lifetime);
            Validation validation = new Validation(meetings, subscription, articles, source.inventory());
            Verdict verdict =
                    subscription.isRefresh() ? refreshed(validation.run(false), repairs) : validation.run(repairs);
            if (metStop) {
                // The agent was started anew, and its status is to say how it is now.
                catchUp();
            }
            return verdict;
        } catch (ReplicationException e) {
            if (lifetime.hasEnded()) {
                throw ReplicationException.busy("the distributor was stopped");
            }
            return Verdict.failed(subscription.name(), "not compared: " + e.message());
        }
    }

    /** With no log there is no place to meet at, and a refresh is the repair. */
    private Verdict refreshed(Verdict verdict, boolean repairs) {
        if (repairs ? verdict.equal() : !verdict.differs()) {
            return verdict;
        } else if (!repairs) {
            return new Verdict(
                    verdict.subscription(),
                    verdict.tables(),
                    "it has `sync: refresh`, so what differs includes the changes since its last refresh",
                    verdict.unknownArticles());
        }
        await(agents.asking().refresh(subscription));
        return new Verdict(
                verdict.subscription(),
                verdict.tables().stream()
                        .map(table -> table.equal() ? table : table.in(TableVerdict.State.REPAIRED, "by a refresh"))
                        .toList(),
                null,
                verdict.unknownArticles());
    }

    @Override
    public void catchUp() {
        if (subscription.isRefresh()) {
            return;
        }
        source.startReading();
        long mark = source.mark();
        agents.start(List.of(subscription));
        agents.asking().allowUpTo(subscription, mark);
        try {
            await(agents.asking().catchUp(subscription, mark));
        } catch (ReplicationException e) {
            // A halt tells more of a stop.
            if (e.kind() != ReplicationException.Kind.STOP && e.kind() != ReplicationException.Kind.BUSY) {
                throw e;
            }
            lifetime.check();
        }
    }

    @Override
    public Standstill reach(Halt halt) {
        // A snapshot at a place in the log would wait for every open transaction, whatever it writes.
        if (subscription.isRefresh() || still) {
            return detached(halt);
        }
        boolean stopped = agents.status(subscription).state() == AgentStatus.State.STOPPED;
        try {
            Standstill standstill = await(agents.asking().halt(subscription, halt));
            metStop |= stopped || standstill.stop() != null;
            return standstill;
        } catch (ReplicationException e) {
            // One that stopped before it saw the halt is started with the next.
            throw e.kind() == ReplicationException.Kind.STOP
                            && !stopped
                            && agents.status(subscription).state() == AgentStatus.State.STOPPED
                    ? ReplicationException.busy(e.message())
                    : e;
        }
    }

    private Standstill detached(Halt halt) {
        List<Name> tables;
        try (Subscriber subscriber = Engines.subscriber(subscription.server(), lifetime)) {
            tables = halt.tables(new Holdings(id, subscriber).live());
        }
        if (tables.isEmpty()) {
            return new Standstill(null, source.inventory(), null, null);
        }
        Snapshot snapshot = source.publisher().detachedSnapshot(tables, halt.lifetime());
        halt.lifetime().onEnd(snapshot::close);
        return new Standstill(snapshot, source.inventory(), null, null);
    }

    /** An agent waits for ever for a server that is down, or for its schedule, and whoever validates doesn't. */
    private <T> T await(CompletableFuture<T> result) {
        long well = System.nanoTime();
        while (!lifetime.await(result.handle((value, failure) -> true)
                .completeOnTimeout(false, POLL.toMillis(), TimeUnit.MILLISECONDS))) {
            AgentStatus status = agents.status(subscription);
            AgentStatus.Wait wait = status.waiting().get(subscription.name());
            if (wait != null && !wait.failed() && status.state() == AgentStatus.State.REPLICATING) {
                throw new ReplicationException(ReplicationException.Kind.WAITING, wait.why(), null);
            } else if (status.state() != AgentStatus.State.RETRYING
                    && agents.sources().room().trouble().isEmpty()) {
                well = System.nanoTime();
            } else if (System.nanoTime() - well > LONGEST_RETRYING.toNanos()) {
                throw new ReplicationException(
                        ReplicationException.Kind.UNREACHABLE,
                        agents.sources().room().trouble().orElse(String.valueOf(status.error())),
                        null);
            }
        }
        return lifetime.await(result);
    }
}
