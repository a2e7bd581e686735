package dev.offprint.core.distributor;

import dev.offprint.core.Worker;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.config.Topology;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Holds a new agent back until others have filled its publisher. For one thread at a time. */
final class Gating {
    private final Agents agents;
    private final Registry registry;
    private final Worker.Patience patience;
    private final Set<String> waiting = new HashSet<>();

    Gating(Agents agents, Registry registry, Worker.Patience patience) {
        this.agents = agents;
        this.registry = registry;
        this.patience = patience;
    }

    /** The agents that were held back, and are to ask again. */
    List<String> waiting() {
        return List.copyOf(waiting);
    }

    /** Whether a subscription's agent may start, among some that are about to. If not, it waits. */
    boolean admits(Subscription subscription, List<String> starting) {
        if (mustWait(subscription, starting)) {
            waiting.add(subscription.agent());
            return false;
        }
        if (waiting.remove(subscription.agent())) {
            // The tables that it waited for are new.
            agents.source(subscription.publisher()).forgetInventory();
        }
        return true;
    }

    /** For an agent that something else keeps from starting. */
    void forget(String agent) {
        waiting.remove(agent);
    }

    void keepOnly(Set<String> configured) {
        waiting.retainAll(configured);
    }

    private boolean mustWait(Subscription subscription, List<String> starting) {
        AgentStatus own = registry.lastOf(subscription.agent());
        return own.place() == 0
                && own.refreshedMicros() == 0
                && new Topology(agents.configuration())
                        .upstream(subscription).stream().anyMatch(feeding -> isYetToFill(feeding, starting));
    }

    private boolean isYetToFill(Subscription feeding, List<String> starting) {
        String name = feeding.agent();
        if (agents.agentOf(name).isPresent()) {
            return patience == Worker.Patience.FOR_EVER && isFilling(agents.status(feeding));
        }
        return agents.holdbacks().obstacle(feeding).isEmpty()
                && (agents.isHere(name)
                        ? starting.contains(name) || waiting.contains(name)
                        : isFilling(registry.lastOf(name)));
    }

    private static boolean isFilling(AgentStatus status) {
        return status.state() != AgentStatus.State.REPLICATING && status.state() != AgentStatus.State.STOPPED;
    }
}
