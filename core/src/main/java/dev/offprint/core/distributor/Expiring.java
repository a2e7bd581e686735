package dev.offprint.core.distributor;

import static java.util.stream.Collectors.toMap;

import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Server;
import dev.offprint.core.feed.Source;
import dev.offprint.core.model.Transaction;
import dev.offprint.core.pull.Presence;
import dev.offprint.core.store.DistributionStore;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives up on the subscribers that have been away for longer than the store is to wait, if it has such a limit. */
final class Expiring {
    private static final Logger LOG = LoggerFactory.getLogger(Expiring.class);

    /** After a start, the distributor's own downtime is no reason to give up on a subscriber that is about to connect. */
    private static final Duration LONGEST_GRACE = Duration.ofMinutes(10);

    private static final Duration BETWEEN_REVIEWS = Duration.ofSeconds(2);

    private final DistributionStore store;
    private final Registry registry;
    private final Agents agents;
    private final Map<String, Long> awaySinceNanos = new HashMap<>();
    private long reviewedNanos = System.nanoTime() - BETWEEN_REVIEWS.toNanos();

    Expiring(DistributionStore store, Agents agents) {
        this.store = store;
        this.registry = Registry.in(store.catalog());
        this.agents = agents;
    }

    void review() {
        Duration expiry = agents.configuration().store().expiry();
        if (expiry.isZero() || System.nanoTime() - reviewedNanos < BETWEEN_REVIEWS.toNanos()) {
            return;
        }
        reviewedNanos = System.nanoTime();
        Map<String, Registration> all = registry.subscriptions().all();
        Map<String, Registration> away = all.values().stream()
                .filter(each -> each.readsLog()
                        && each.mode().isKeptFor()
                        && agents.sources().holds(each.publisher())
                        && !isAtWork(each))
                .collect(toMap(Registration::agent, each -> each, (one, other) -> one));
        awaySinceNanos.keySet().retainAll(away.keySet());
        long grace = Collections.min(List.of(expiry, LONGEST_GRACE)).toNanos();
        away.forEach((agent, registration) -> {
            long since = awaySinceNanos.computeIfAbsent(agent, first -> System.nanoTime());
            Server publisher = agents.configuration().servers().get(registration.publisher());
            if (publisher != null
                    && System.nanoTime() - since >= grace
                    && hasWaited(agents.source(publisher), agent, expiry)) {
                agents.stop(agent);
                // First, so that a crash can't leave a subscription that counts on what is gone.
                all.forEach((name, each) -> {
                    if (each.agent().equals(agent) && each.mode().isKeptFor()) {
                        registry.subscriptions().put(name, each.in(Registration.Mode.EXPIRED));
                        LOG.error("{}: {}", name, Registry.expired(name, each.deliver()));
                    }
                });
                if (registration.deliver() instanceof Deliver.Pull) {
                    agents.outlets().forget(agent);
                }
                agents.source(publisher).forgetAgent(agent);
            }
        });
    }

    private boolean isAtWork(Registration registration) {
        if (registration.deliver() instanceof Deliver.Pull) {
            return registry.agents()
                    .get(registration.agent())
                    .filter(Presence::isAtWork)
                    .isPresent();
        }
        return agents.lending().isLent(registration.agent())
                || agents.agentOf(registration.agent())
                        .map(each -> each.status().state())
                        .filter(state ->
                                state == AgentStatus.State.SNAPSHOTTING || state == AgentStatus.State.REPLICATING)
                        .isPresent();
    }

    private boolean hasWaited(Source source, String agent, Duration expiry) {
        return source.keptAfter(agent)
                .map(store.log(source.name())::backlog)
                .filter(backlog -> backlog.transactions() > 0
                        && Transaction.nowMicros() - backlog.oldestStoredMicros() > expiry.toMillis() * 1000)
                .isPresent();
    }
}
