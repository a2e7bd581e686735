package dev.offprint.core.distributor;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.Worker;
import dev.offprint.core.apply.Agent;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.apply.DistributionAgent;
import dev.offprint.core.apply.Halt;
import dev.offprint.core.apply.RefreshAgent;
import dev.offprint.core.apply.Standstill;
import dev.offprint.core.config.Subscription;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Asks the agents of this process for something. Each question holds the lock of {@link Agents}, so that none goes to an
 * agent that is being stopped or replaced. Safe for any thread.
 */
record Asking(Agents agents, Worker.Patience patience) {
    /** Completes when the subscription has all up to the place. */
    CompletableFuture<Void> catchUp(Subscription subscription, long place) {
        return ask(subscription, agent -> agent.catchUp(subscription.name(), place));
    }

    /** Has the subscription's agent do something, or fails with what keeps it from that. */
    CompletableFuture<Void> ask(Subscription subscription, Function<Agent, CompletableFuture<Void>> question) {
        synchronized (agents) {
            return agents.agentOf(subscription.agent())
                    .filter(agent -> agents.holdbacks().obstacle(subscription).isEmpty())
                    .map(question)
                    .orElseGet(() -> refusal(subscription));
        }
    }

    /** Has the log read and applied up to a place, whatever the schedules say. */
    void allowUpTo(Subscription subscription, long place) {
        agents.source(subscription.publisher()).need(place);
        agents.agentOf(subscription.agent()).ifPresent(agent -> agent.allowUpTo(place));
    }

    /** Completes when the subscription's agent stands. One that has stopped is started for that. */
    CompletableFuture<Standstill> halt(Subscription subscription, Halt halt) {
        synchronized (agents) {
            if (agents.holdbacks().obstacle(subscription).isPresent()) {
                return refusal(subscription);
            }
            if (agents.status(subscription).state() == AgentStatus.State.STOPPED) {
                agents.restart(subscription.agent(), halt);
            }
            return agents.agentOf(subscription.agent()).orElse(null) instanceof DistributionAgent agent
                    ? agent.halt(halt)
                    : refusal(subscription);
        }
    }

    /** Completes when the subscription has new rows. */
    CompletableFuture<Void> refresh(Subscription subscription) {
        synchronized (agents) {
            // One that starts on demand begins with a refresh.
            boolean fresh = patience == Worker.Patience.BRIEF
                    && agents.agentOf(subscription.agent()).isEmpty();
            agents.start(List.of(subscription));
            if (!fresh && agents.agentOf(subscription.agent()).orElse(null) instanceof RefreshAgent agent) {
                agent.refreshNow();
            }
            return catchUp(subscription, 0);
        }
    }

    private <T> CompletableFuture<T> refusal(Subscription subscription) {
        return CompletableFuture.failedFuture(agents.holdbacks()
                .obstacle(subscription)
                .orElse(ReplicationException.busy("its agent waits for its publisher to be filled")));
    }
}
