package dev.offprint.core.engine;

import dev.offprint.core.Lifetime;
import dev.offprint.core.model.Name;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;

/**
 * What makes a publisher log the changes of some tables for one store, and the reading of that log. Setting up and
 * removing may be repeated after a crash at any point. No method keeps the publisher's own users waiting for long:
 * it fails as busy instead.
 */
public interface Capture {
    /**
     * The log that the publisher keeps.
     *
     * @param keeper what keeps it, in the engine's words, such as a replication slot and its name
     * @param released it has every commit after this place
     * @param end no commit is past this place
     */
    record Bounds(String keeper, long released, long end) {}

    /**
     * Where a store's log ends.
     *
     * @param text what the engine needs beside the place to read on from there, as {@link LogSink#start} was told
     */
    record Bookmark(long place, String text) {}

    /** What stands in the way of capturing the tables, and what {@link #widen} and {@link #start} would change. */
    List<Finding> check(Collection<Demand> demands);

    /** The statements with which a DBA can do all that {@link #widen} would. */
    List<String> script(Collection<Demand> demands);

    /** Captures these tables too. */
    void widen(Collection<Demand> demands);

    /** Stops capturing all but these tables, and puts back what was changed on the others. */
    void narrow(Collection<Name> kept);

    /** Makes the publisher keep its log from now on, and returns the place after which it has every commit. */
    Bookmark start(Lifetime lifetime);

    /** Fails as a lost log if the publisher keeps none for this store. */
    Bounds bounds(Bookmark stored);

    /** The bytes of log that the publisher can't let go of until this store has them; empty if it keeps none for a reader. */
    default OptionalLong heldBytes() {
        return OptionalLong.empty();
    }

    /** Whether reading on would notice a server that doesn't continue this log, so that another identity may be a failover. */
    default boolean survivesFailover(Bookmark stored) {
        return false;
    }

    /** Looks for changes that the log won't show, and puts each into the log as a {@link Change}. */
    void watch();

    /** The furthest place that a subscriber can have got to through this store, if the log isn't being read. */
    default long horizon(Bookmark stored, Bounds bounds) {
        return bounds.end();
    }

    /** A place that follows every commit so far, and that the log will reach without further writes. */
    long mark();

    /** Whether the log or the catalog holds changes that were never read. For use while nothing reads it. */
    boolean hasUnreadChanges(Bookmark stored);

    /** A snapshot of captured tables, at a place after all transactions older than their capture have ended. */
    Snapshot snapshot(Collection<Name> tables, Lifetime lifetime);

    /**
     * Feeds the log to the sink on the calling thread, until the lifetime ends or something fails. It starts at the bookmark or where
     * the log was last released, so it may repeat commits, and releases only what {@link LogSink#durable} covers.
     */
    void read(Bookmark stored, LogSink sink, Lifetime lifetime);

    /** Releases the log, so that {@link #start} begins anew. */
    void stop();

    /** The statements with which a DBA can release the log that is kept for another store. */
    String removal(String storeId);

    /** Removes all that was put on the publisher for a store: this one, or one that was lost. */
    void remove(String storeId);
}
