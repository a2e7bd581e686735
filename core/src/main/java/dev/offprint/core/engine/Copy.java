package dev.offprint.core.engine;

import dev.offprint.core.Ids;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Table;

/**
 * What a subscriber remembers of one article. It is kept beside the rows, so a backup of the subscriber holds both.
 *
 * @param position what the rows hold already, which the agent passes over
 * @param placement how the staged rows get into the destination
 * @param created whether Offprint made the destination table
 * @param shared whether the destination may hold rows of its own
 */
public record Copy(
        AgentId agent,
        String subscription,
        Table table,
        Name destination,
        Position position,
        State state,
        Placement placement,
        boolean created,
        boolean shared) {
    public enum State {
        /** The rows are in a table aside, which readers don't see. */
        STAGED,
        LIVE,
        /** The destination gets no changes any more, so only a new snapshot brings it back. */
        ABANDONED
    }

    public enum Placement {
        /** The staged table becomes the destination, which doesn't exist. */
        CREATE,
        /** The destination is dropped, and the staged table takes its place. */
        RECREATE,
        /** The rows join those of the destination, which must be empty unless it is shared. */
        ADD,
        /** The rows replace those of the destination. */
        REPLACE,
        /** As {@link #REPLACE}, in a destination that is first altered to the article's new description. */
        RESHAPE;

        /** Whether the staged table is built from the article, not in the image of the destination. */
        public boolean followsArticle() {
            return this != ADD && this != REPLACE;
        }

        public boolean createsTable() {
            return this == CREATE || this == RECREATE;
        }
    }

    public boolean isStaged() {
        return state == State.STAGED;
    }

    /** The name of the table aside. */
    public String stagingName() {
        return "load_" + Ids.of(agent.store(), agent.name(), destination.schema(), destination.name());
    }

    public Copy in(State other) {
        return new Copy(agent, subscription, table, destination, position, other, placement, created, shared);
    }

    public Copy at(Position other) {
        return new Copy(agent, subscription, table, destination, other, state, placement, created, shared);
    }

    public Copy ownedBy(AgentId otherAgent, String otherSubscription) {
        return new Copy(otherAgent, otherSubscription, table, destination, position, state, placement, created, shared);
    }
}
