package dev.offprint.core.engine;

import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Creates and fills a subscriber's tables. */
public interface Destinations {
    enum State {
        ABSENT,
        EMPTY,
        HOLDS_ROWS
    }

    /** Where a published table arrives. */
    Name nameFor(Name table);

    /** Equal for two names that this engine takes for the same table. */
    Name normalize(Name destination);

    State state(Name destination);

    /** What stands in the way of placing this copy, or will be left out of it. Changes nothing. */
    List<Finding> check(Copy copy);

    /** How many tables can be loaded at once, each in a session of its own. */
    int parallelism();

    /** Creates what the copies' tables need, such as schemas and types, and commits. */
    void prepare(List<Copy> copies);

    /** Creates the table aside, loads the rows in bulk, and builds its indexes. */
    void stage(Copy copy, Encoding encoding, Iterator<Row> rows);

    /**
     * Puts the staged rows in the destination, with statistics. Its grants, views and the indexes that users added stay.
     *
     * @param previous the description that the destination was last filled by, if any
     */
    void reveal(Copy copy, @Nullable Table previous);

    /** Drops destination tables together, so that those that refer to each other can go. */
    void drop(List<Name> destinations);

    /** Drops the table aside. */
    void discard(Copy copy);
}
