package dev.offprint.core.feed;

import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Finds out a subscriber that has had more than the store and the publisher know of, as when the machine that holds both was
 * restored. The two then agree with each other, and new commits take places that the subscriber would pass over.
 *
 * <p>So before a process takes anything from the publisher it draws a horizon: the furthest place that earlier processes can
 * have given out. Each agent's first position is held against that. An agent that doesn't get so far keeps its horizon for a
 * later process. Safe for any thread.
 */
final class Horizons {
    private final Shelf<Long> unheard;
    private final Supplier<Collection<String>> agents;
    private final Set<String> heard = new HashSet<>();
    private boolean drawn;
    private long horizon = Long.MAX_VALUE;

    Horizons(Catalog catalog, Supplier<Collection<String>> agents) {
        unheard = catalog.shelf("horizon/", Long.class);
        this.agents = agents;
    }

    synchronized boolean isDrawn() {
        return drawn;
    }

    /** Only the first call counts. */
    synchronized void draw(long place) {
        if (!drawn) {
            agents.get().stream()
                    .filter(agent ->
                            !heard.contains(agent) && unheard.get(agent).isEmpty())
                    .forEach(agent -> unheard.put(agent, place));
            horizon = place;
            drawn = true;
        }
    }

    /** Once that is so, it stays so until the agent is forgotten. */
    synchronized boolean isBeyond(String agent, long place) {
        if (heard.contains(agent)) {
            return false;
        }
        long limit = unheard.get(agent).orElse(horizon);
        if (place > limit) {
            unheard.put(agent, limit);
        } else {
            forget(agent);
        }
        return place > limit;
    }

    /** For an agent whose position is sound, or gone. */
    synchronized void forget(String agent) {
        if (unheard.get(agent).isPresent()) {
            unheard.remove(agent);
        }
        heard.add(agent);
    }

    /** Holds no agent to anything any more. */
    synchronized void clear() {
        unheard.names().forEach(unheard::remove);
        horizon = Long.MAX_VALUE;
        drawn = true;
    }
}
