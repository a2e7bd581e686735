package dev.offprint.core.apply;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.config.AgentSettings;
import dev.offprint.core.config.Schedule;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.journal.Journal;
import java.util.List;

/**
 * What one agent is to do.
 *
 * @param subscriptions all of one publisher and one subscriber
 * @param mostBytes about how much memory one group of transactions may take
 * @param onDemand whether its work is done now, whatever its schedules say
 * @param admission fails unless this process may reach for the subscriber now
 */
public record Assignment(
        AgentId id,
        List<Subscription> subscriptions,
        long mostBytes,
        boolean onDemand,
        Activity activity,
        Journal journal,
        Runnable admission) {
    /** All its subscriptions have the same. */
    public AgentSettings settings() {
        return subscriptions.get(0).distribution();
    }

    /** Whether it applies the log only when it is let to. */
    boolean isScheduled() {
        return !onDemand && !settings().schedule().equals(Schedule.CONTINUOUS);
    }

    boolean passesOver() {
        return subscriptions.stream()
                .anyMatch(subscription -> !subscription.passOver().isEmpty());
    }

    String names() {
        return subscriptions.stream().map(Subscription::name).collect(joining(", "));
    }

    public Server subscriber() {
        return subscriptions.get(0).server();
    }

    Subscription of(Copy copy) {
        return subscriptions.stream()
                .filter(subscription -> subscription.name().equals(copy.subscription()))
                .findFirst()
                .orElseThrow();
    }
}
