package dev.offprint.core.store;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Position;
import java.util.Optional;

/** One publisher's committed transactions, in order. One thread appends, and any may read. */
public interface StoredLog {
    /**
     * What the log covers.
     *
     * @param floor every transaction after this place is still stored
     * @param head every transaction up to this position has been stored
     * @param lastCommit the place of the last commit seen, with or without changes; 0 before the first
     * @param bookmark what the publisher's engine needs to read on from the head
     */
    record Extent(long floor, Position head, long lastCommit, String bookmark) {}

    /** The transactions after some place, and when the oldest of them was stored. */
    record Backlog(long transactions, long changes, long oldestStoredMicros) {}

    /** Reads on from a place. For one thread. */
    interface Cursor {
        /**
         * The next batch, which may begin with transactions at or before the place. Fails rather than pass over a gap.
         */
        Optional<Batch> next();
    }

    /** Empty until {@link #start}. */
    Optional<Extent> extent();

    /** For work on a log that was there a moment ago. Fails as busy if it has been deleted since, to be begun anew. */
    default Extent presentExtent() {
        return extent().orElseThrow(StoredLog::beingBegunAnew);
    }

    static ReplicationException beingBegunAnew() {
        return ReplicationException.busy("the publisher's log is being begun anew");
    }

    /** Waits until this process sees all that another had stored before the call. It does a moment later anyway. */
    default void catchUp() {}

    /** Begins an empty log after a position. */
    void start(Position position, String bookmark);

    /** Adds whole transactions, or the last part of a large one, and moves the head. Durable on return. */
    void append(Batch batch, long head, long lastCommit, String bookmark);

    /** Adds a part of a large transaction, which readers see only after its last. */
    void appendPart(Batch part);

    /** Forgets the parts of a transaction whose last part never came. */
    void discardParts();

    /** Moves the head over log that held no changes. Durable on return. */
    void advance(long head, long lastCommit, String bookmark);

    /**
     * Notes that agents are given the commits up to one before the log has them. The note outlives the process, and
     * waits for no disk. False if it can't be kept, and agents must so wait.
     */
    default boolean noteLead(Position commit) {
        return false;
    }

    /** The place that was last noted for the log of a position, or 0. */
    default long lead(Position head) {
        return 0;
    }

    Cursor read(long after);

    /** Calls the listener on the appending thread whenever the head has moved. */
    Lifetime.Registration onAdvance(Runnable listener);

    Backlog backlog(long after);

    /** Deletes transactions up to a place, and gives their space back. Returns how many changes they held. */
    long trim(long through);

    /** Deletes the log with all that it holds. */
    void delete();
}
