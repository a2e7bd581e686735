package dev.offprint.core.distributor;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.journal.Journal;
import dev.offprint.core.model.Position;
import dev.offprint.core.store.DistributionStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Takes the user's word on what an agent has stopped at. Each returns what to tell the user. */
final class Deciding {
    private final DistributionStore store;
    private final Registry registry;
    private final Agents agents;

    Deciding(DistributionStore store, Agents agents) {
        this.store = store;
        this.registry = Registry.in(store.catalog());
        this.agents = agents;
    }

    /** The transaction is the one that the user was shown, so that another failure since isn't skipped unseen. */
    List<String> skip(Subscription subscription, String transaction) {
        Journal journal = journal(subscription);
        Journal.Failure failure = journal.failure(error(subscription))
                .filter(last -> Position.format(last.transaction().place()).equals(transaction))
                .orElseThrow(() -> ReplicationException.stop("subscription \"%s\" isn't stopped at transaction %s"
                        .formatted(subscription.name(), transaction)));
        journal.skip(failure);
        restart(subscription);
        return List.of(
                "%s: transaction %s is skipped, and `offprint run` or the next `offprint sync` goes on after it. `offprint browse %1$s --left-out` will list its commands"
                        .formatted(subscription.name(), transaction));
    }

    /** Completes when the change has been made, or has failed. */
    CompletableFuture<List<String>> applyDdl(Subscription subscription) {
        Journal journal = journal(subscription);
        Journal.Pending pending = journal.pending(error(subscription))
                .orElseThrow(() -> ReplicationException.stop(
                        "no schema change waits for subscription \"" + subscription.name() + "\""));
        journal.approve(pending);
        restart(subscription);
        agents.start(List.of(subscription));
        agents.asking().allowUpTo(subscription, pending.transaction().place());
        return agents.asking()
                .catchUp(subscription, pending.transaction().place())
                .handleAsync((arrived, thrown) -> {
                    List<String> lines = new ArrayList<>(List.of(subscription.name() + ": applied"));
                    pending.statements().forEach(statement -> lines.add("  " + statement));
                    Optional<Journal.Pending> next =
                            journal.pending(error(subscription)).filter(other -> !other.equals(pending));
                    if (thrown != null && next.isEmpty()) {
                        throw ReplicationException.of(thrown).during(subscription.name());
                    }
                    next.ifPresent(other -> lines.add(subscription.name() + ": next, " + other.message()));
                    return lines;
                });
    }

    private Journal journal(Subscription subscription) {
        return new Journal(store.catalog(), subscription.agent());
    }

    private @Nullable String error(Subscription subscription) {
        agents.publish();
        return registry.lastOf(subscription.agent()).error();
    }

    private void restart(Subscription subscription) {
        agents.stop(subscription.agent());
        registry.amend(subscription.agent(), last -> last.in(AgentStatus.State.STARTING, null));
    }
}
