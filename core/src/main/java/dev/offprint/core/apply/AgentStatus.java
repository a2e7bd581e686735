package dev.offprint.core.apply;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.history.Work;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Transaction;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an agent last said of itself.
 *
 * @param place up to which it has nothing left to apply; 0 before its first snapshot appears
 * @param latency of the last transaction that it applied
 * @param refreshedMicros when it last finished a refresh; 0 if never
 * @param refreshedAs a digest of the configuration that it then had
 * @param waiting for each subscription that waits for the user or the clock, why
 * @param leftOver for each subscription, the tables that are no longer its articles
 */
public record AgentStatus(
        State state,
        long place,
        @Nullable String error,
        @Nullable Latency latency,
        long refreshedMicros,
        String refreshedAs,
        Map<String, Wait> waiting,
        Map<String, List<Name>> leftOver) {
    public static final AgentStatus NEW = new AgentStatus(State.STARTING, 0, null, null, 0, "", Map.of(), Map.of());

    public enum State {
        STARTING,
        SNAPSHOTTING,
        REPLICATING,
        RETRYING,
        STOPPED
    }

    /** How long a transaction took to reach the store, and then the subscriber. */
    public record Latency(long logMicros, long storeMicros) {
        /** Of one that has just arrived. */
        public static Latency of(Transaction last) {
            return new Latency(
                    Math.max(0, last.storedMicros() - last.committedMicros()),
                    Math.max(0, Transaction.nowMicros() - last.storedMicros()));
        }
    }

    /** Why a subscription lacks its snapshot, or its changes. */
    public record Wait(String why, Awaited awaited) {
        static Wait forSchedule(Subscription deferred) {
            return new Wait(
                    "its snapshot waits for its schedule, %s; `offprint tasks run %s` takes it now"
                            .formatted(deferred.schedule().text(), Work.SNAPSHOT.task(deferred.name())),
                    Awaited.SCHEDULE);
        }

        static Wait behind(Subscription manual) {
            return new Wait(
                    "it shares its agent with subscription \"" + manual.name()
                            + "\", which waits for a manual snapshot",
                    Awaited.OTHER_SNAPSHOT);
        }

        public boolean failed() {
            return awaited == Awaited.MENDING;
        }
    }

    /** What would end a wait. */
    public enum Awaited {
        SCHEDULE,
        MANUAL_SNAPSHOT,
        /** That of another subscription on its agent. */
        OTHER_SNAPSHOT,
        PULLER,
        /** Of whatever made its snapshot fail. */
        MENDING;

        @JsonValue
        public String word() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    public AgentStatus in(State other, @Nullable String why) {
        return new AgentStatus(other, place, why, latency, refreshedMicros, refreshedAs, waiting, leftOver);
    }

    public AgentStatus at(long passed, @Nullable Latency last) {
        return new AgentStatus(
                state, passed, error, last == null ? latency : last, refreshedMicros, refreshedAs, waiting, leftOver);
    }

    AgentStatus refreshed(String as) {
        return new AgentStatus(State.REPLICATING, place, null, latency, Transaction.nowMicros(), as, waiting, leftOver);
    }

    public AgentStatus noting(Map<String, Wait> nowWaiting, Map<String, List<Name>> nowLeftOver) {
        return new AgentStatus(state, place, error, latency, refreshedMicros, refreshedAs, nowWaiting, nowLeftOver);
    }
}
