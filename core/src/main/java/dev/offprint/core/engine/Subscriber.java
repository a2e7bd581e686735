package dev.offprint.core.engine;

import dev.offprint.core.Conflict;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Encoding;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One session at a subscriber, for one thread at a time. Writes through any of its parts belong to one transaction,
 * which {@link #commit} makes durable; closing the session without that undoes them.
 */
public interface Subscriber extends AutoCloseable {
    /** The same as {@link Publisher#instance} of this database. */
    String instance();

    /** Whether this database has published a transaction that passed these servers. A file copy of it hasn't. */
    boolean isOn(List<String> route);

    Ledger ledger();

    Destinations destinations();

    Scripts scripts();

    /** Runs the user's SQL, as the last thing before a commit. */
    void run(String sql);

    /**
     * Begins the transaction that moves an agent's position. It fails as busy, at the latest in {@link #commit}, unless
     * the position was still {@code from}.
     *
     * @param route the servers that its changes have passed, for a log reader of this database to find
     */
    void move(AgentId agent, long from, long to, List<String> route);

    /** Marks the transaction's changes as having passed these servers, without moving a position. */
    void route(List<String> route);

    /** Says that this transaction is about to ask for their writers, so that one round trip can serve them all. */
    default void expectWriters(List<Copy> copies) {}

    /** A writer to a copy's table: the staged one while it is staged. */
    TableWriter writer(Copy copy, Encoding encoding);

    /** The rows of a copy's table, for a foreign key's action. */
    Referrers referrers(Copy copy);

    /** Deletes rows of a copy's table, in order with the writers, and so that readers see it only at the commit. */
    void clear(Copy copy, Share share);

    /**
     * Begins a transaction that only reads. Returns whether it goes on seeing the tables as they are now, while others write them.
     */
    boolean beginSnapshot();

    /** In such a transaction, lets the tables that have been read be altered. */
    void releaseTables();

    /** Begins a transaction in which rows are read, and then written or removed by their addresses. */
    void beginRepair();

    /** The article's stored columns that a copy's table doesn't have. */
    List<String> absentColumns(Copy copy);

    /** For a copy whose table has all its columns. Rows of the article come in this encoding. */
    Inspection inspect(Copy copy, Share share, Encoding encoding);

    /** Differs once one of these tables was altered here or got a trigger, so that its writer is out of date. */
    String schemaVersion(List<Copy> copies);

    /** Sends one write of a row, alone. If it meets one of these conflicts, it is undone and the transaction can go on. */
    Optional<Conflict> attempt(Runnable write, Set<Conflict> passable);

    /** Lets the server begin on what the writers hold back. Its failure may show only in a later call. */
    default void send() {
        flush();
    }

    /** Whether the writers will do otherwise after this failure of folded changes, so that they are worth folding again. */
    default boolean learnsFrom(ReplicationException failure) {
        return false;
    }

    /** Sends what the writers hold back, and checks its outcome. */
    void flush();

    void commit();

    /**
     * Commits, perhaps without waiting for the server's disk. Returns whether it didn't wait: a crash there may then
     * undo the transaction, whole and with its position, until {@link #harden}.
     */
    default boolean commitLightly() {
        commit();
        return false;
    }

    /** Commits, and waits until all that any session has committed is durable. */
    default void harden() {
        commit();
    }

    void rollback();

    @Override
    void close();
}
