package dev.offprint.core.engine;

import dev.offprint.core.store.DistributionStore;

/** Names a distribution agent at its subscriber, where those of other stores may be at work too. */
public record AgentId(String store, String name) {
    /** Whether this store was made in the very folder of the other's, which must therefore be lost. */
    public boolean succeeds(AgentId other) {
        return !store.equals(other.store) && store.regionMatches(0, other.store, 0, DistributionStore.HOME_LENGTH);
    }
}
