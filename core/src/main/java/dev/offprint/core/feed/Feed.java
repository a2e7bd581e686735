package dev.offprint.core.feed;

import dev.offprint.core.Lifetime;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Transaction;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that a distribution agent sees of a publisher and the store. Safe for any thread.
 *
 * <p>The store keeps every transaction that an agent hasn't acknowledged, and every one after a snapshot that the
 * agent hasn't released.
 */
public interface Feed {
    /** Reads transactions in commit order. For one thread. */
    interface Reader {
        /** The next transaction or part, which stays the next; null if none is waiting. */
        @Nullable
        Transaction peek();

        void advance();

        /** The place up to which nothing is left to read, of a feed that had this head a moment ago. */
        default long before(long head) {
            Transaction next = peek();
            return next == null ? head : Math.min(head, next.place() - 1);
        }
    }

    /** The publisher's name in the configuration. */
    String name();

    String identity();

    String instance();

    /** Looks at the publisher again. */
    void look();

    /** A place after all that has committed so far, schema changes included. */
    long mark();

    /** What the publisher had when it was last looked at, or has now if it never was. */
    Inventory inventory();

    /** The same without asking the publisher. */
    Optional<Inventory> knownInventory();

    List<Table> describe(Collection<Name> tables);

    /** Says what a subscription needs of these tables from now on. Its other tables stay claimed, with no columns, until they are dropped. */
    void claim(String subscription, Collection<Demand> demands);

    /** Says whether an agent may soon order a snapshot, so that others who do can wait for it a moment. */
    void expect(String agent, boolean mayOrder);

    /** Captures the tables and takes a snapshot of them, after which the feed has every change. */
    SnapshotReader snapshot(String agent, SnapshotReader.Order order, Lifetime lifetime);

    /** Says that the agent's snapshots need nothing up to a place. What it has acknowledged counts from now on. */
    void narrowSnapshots(String agent, long place);

    void releaseSnapshots(String agent);

    /** A snapshot of tables that are captured already, to compare their copies with. It runs none of the user's SQL. */
    Snapshot view(Collection<Name> tables, Lifetime lifetime);

    /** Why the transactions after a position can't be read, if they can't. */
    Optional<String> gapAfter(Position position);

    /** The same for the position that an agent finds at its subscriber, which may be ahead of a store that was restored. */
    Optional<String> gapFor(String agent, Position position);

    /** Says that the agent's subscriber holds no position from earlier any more, so that a new one isn't doubted. */
    void forgetPosition(String agent);

    /** Whether a table has been captured without a break since a place. */
    boolean covers(Name table, long since);

    /** Has the log hold all that these need, of tables that are captured already. */
    void widen(Collection<Demand> demands);

    Reader read(long after);

    /** As {@link #read}, but it may give a transaction a moment before the store has it, and so past the head. */
    Reader follow(long after);

    /** Every transaction up to this place can be read. */
    long head();

    /** Whether the log reader works through a backlog, so that more is about to come. */
    boolean isBehind();

    /** Has the log read up to a place soon, though its reader has a schedule. */
    void need(long place);

    /** Throws if no more transactions will come until someone mends the cause. */
    void checkAlive();

    /** Says that the agent's subscriber durably has all up to the place. */
    void acknowledge(String agent, long place);

    /** Calls the listener whenever the head moves or the feed fails. */
    Lifetime.Registration onChange(Runnable listener);
}
