package dev.offprint.core.apply;

import org.jspecify.annotations.Nullable;

/**
 * What a distribution agent last said of itself.
 *
 * @param place up to which it has nothing left to apply; 0 before its first snapshot appears
 * @param logMicros how long the last applied transaction was in the publisher's log; -1 before the first
 * @param storeMicros how long it was then in the store
 */
public record AgentStatus(State state, long place, @Nullable String error, long logMicros, long storeMicros) {
    public static final AgentStatus NEW = new AgentStatus(State.STARTING, 0, null, -1, -1);

    public enum State {
        STARTING,
        SNAPSHOTTING,
        REPLICATING,
        RETRYING,
        STOPPED
    }

    public AgentStatus in(State other, @Nullable String why) {
        return new AgentStatus(other, place, why, logMicros, storeMicros);
    }
}
