package dev.offprint.core.apply;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Ledger;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a replay's commands into the subscriber's open transaction, and commits it.
 *
 * <p>A publisher's transaction is parted only where the user asks for that, or the subscriber commits a schema change by
 * itself. The position then stays before it and counts the commands that are done, so that none is applied twice.
 */
final class Delivery {
    private static final Logger LOG = LoggerFactory.getLogger(Delivery.class);
    private static final int COMMANDS_PER_CHECK = 1000;

    /** Records in the subscriber's transaction, before its changes, how far they go. */
    interface Checkpoint {
        void move(long from, long to, List<String> route);

        /** Whether it is the agent's own position, which alone can stand inside a transaction. */
        default boolean isPosition() {
            return false;
        }
    }

    /** A command, by its number in its transaction and in words. */
    record Fault(long command, String description) {}

    /**
     * How closely commands are watched.
     *
     * @param checkedFrom the command of each transaction after which each is checked alone
     * @param lightly whether a commit needn't be durable at once
     */
    record Manner(boolean inOrder, long checkedFrom, boolean commits, boolean lightly) {}

    private final Assignment assignment;
    private final Subscriber subscriber;
    private final Applier applier;
    private final Checkpoint checkpoint;
    private final Watchdog watchdog;
    private final Omissions omissions;
    private final String publisher;
    private final long skipped;
    private final long split;

    private Ledger.Part part;
    private long recorded;
    private long durable;
    private long moved;
    private long readBytes;
    private boolean begun;
    private long commands;
    private long commandsChecked;
    private boolean continues;
    private @Nullable Fault fault;

    Delivery(
            Assignment assignment,
            Subscriber subscriber,
            Applier applier,
            Checkpoint checkpoint,
            Watchdog watchdog,
            Position from) {
        this.assignment = assignment;
        this.subscriber = subscriber;
        this.applier = applier;
        this.checkpoint = checkpoint;
        this.watchdog = watchdog;
        omissions = new Omissions(assignment.journal(), from.epoch());
        publisher = from.publisher();
        skipped = assignment.journal().skipped(from);
        split = checkpoint.isPosition() ? assignment.settings().splitCommands() : 0;
        part = checkpoint.isPosition() ? subscriber.ledger().part(assignment.id()) : Ledger.Part.NONE;
        recorded = from.place();
        moved = recorded;
        durable = recorded;
    }

    /** The place that no crash of the subscriber takes it back behind. */
    long durable() {
        return durable;
    }

    void harden() {
        if (durable < recorded) {
            subscriber.harden();
            durable = recorded;
        }
    }

    /** The place that the subscriber knows itself to be at. */
    long recorded() {
        return recorded;
    }

    /** The last command of the transaction under way that is known to be right. */
    long commandsChecked() {
        return commandsChecked;
    }

    /** Names the command that the last failure was of, if that is certain. */
    Optional<Fault> fault() {
        return Optional.ofNullable(fault);
    }

    /** How many changes to rows it has applied since this was last asked. */
    long takeRows() {
        return applier.takeRows();
    }

    /** About how much memory is held by what has yet to be sent. */
    long heldBytes() {
        return readBytes + applier.foldedBytes();
    }

    boolean isPosition() {
        return checkpoint.isPosition();
    }

    boolean hasAltered() {
        return applier.hasAltered();
    }

    /** Whether a transaction, of which these are the first parts, must have a commit to itself. */
    boolean standsApart(List<Transaction> parts) {
        Transaction last = parts.get(parts.size() - 1);
        boolean apart = !last.complete()
                || last.place() == skipped
                || last.place() == part.place()
                || (split > 0 && (parts.size() > 1 || last.changes().size() > split));
        for (int i = 0; i < parts.size() && !apart; i++) {
            apart = goesBeyondRows(parts.get(i).changes());
        }
        return apart;
    }

    private static boolean goesBeyondRows(List<Change> changes) {
        for (int i = 0; i < changes.size(); i++) {
            Change change = changes.get(i);
            if (!Change.isOfRow(change) && (change instanceof Change.OfSchema || change instanceof Change.Stale)) {
                return true;
            }
        }
        return false;
    }

    /** Says what is applied next. */
    void expect(List<Transaction> transactions) {
        applier.expect(transactions);
    }

    /** Applies a transaction, or the next part of one, of a group that follows one place and ends at another. */
    void apply(Transaction transaction, long after, long to, Manner manner) {
        if (!continues) {
            commands = 0;
            commandsChecked = 0;
        }
        continues = !transaction.complete();
        readBytes += transaction.bytes();
        // A transaction that comes back has done its work here, but its descriptions are news.
        boolean returns = !transaction.route().isEmpty() && subscriber.isOn(transaction.route());
        long place = transaction.place();
        long done = place == part.place() ? part.commands() : 0;
        List<Change> changes = transaction.changes();
        for (int i = 0; i < changes.size(); i++) {
            Change change = changes.get(i);
            if (++commands <= done || (returns && !(change instanceof Change.OfSchema))) {
                continue;
            }
            watchdog.tick();
            if (moved < to && applier.wants(change, place)) {
                List<String> route = new ArrayList<>(transaction.route());
                route.add(publisher);
                checkpoint.move(moved, to, route);
                moved = to;
                begun = true;
            }
            if (!Change.isOfRow(change) && change instanceof Change.OfSchema schema) {
                if (alter(schema, place, returns)) {
                    commitPart(after, place);
                }
                fault = null;
            } else if (place == skipped && !(change instanceof Change.Stale)) {
                applier.copiesOf(change, place)
                        .forEach(copy -> omissions.add(copy.subscription(), copy.cut(), change, place, commands, null));
            } else {
                apply(change, place, manner);
                if (split > 0
                        && commands % split == 0
                        && begun
                        && manner.commits()
                        && (continues || changes.size() > split)) {
                    LOG.info(
                            "{}: splitting transaction {} after command {}",
                            assignment.names(),
                            Position.format(place),
                            commands);
                    commitPart(after, place);
                }
            }
        }
    }

    private void apply(Change change, long place, Manner manner) {
        if (!manner.inOrder()) {
            applier.apply(change, place, false);
            return;
        }
        boolean alone = commands > manner.checkedFrom();
        try {
            if (change instanceof Change.OfRow row && assignment.passesOver()) {
                applier.attempt(
                        row,
                        place,
                        (copy, conflict) ->
                                omissions.add(copy.subscription(), copy.cut(), change, place, commands, conflict));
            } else {
                applier.apply(change, place, true);
            }
            if (alone || commands % COMMANDS_PER_CHECK == 0) {
                subscriber.flush();
                commandsChecked = commands;
            }
        } catch (ReplicationException e) {
            fault = alone && applier.wants(change, place) ? new Fault(commands, applier.describe(change)) : null;
            throw e;
        }
    }

    /** Returns whether a commit must follow. */
    private boolean alter(Change.OfSchema change, long place, boolean made) {
        if (!applier.wants(change, place)) {
            return false;
        }
        write();
        // Building an index takes as long as it takes.
        watchdog.rest();
        fault = new Fault(commands, "schema change of table " + change.table());
        if (place == skipped) {
            applier.copiesOf(change, place)
                    .forEach(copy -> omissions.add(copy.subscription(), copy.cut(), change, place, commands, null));
        }
        return applier.alter(change, place, made || place == skipped);
    }

    private void commitPart(long after, long place) {
        applier.write();
        Ledger.Part now = new Ledger.Part(place, commands);
        subscriber.ledger().stopInside(assignment.id(), after, part, now);
        moved = after;
        commit(false);
        part = now;
    }

    /** Gives the subscriber all that is held back, to work on while more is read. */
    void send() {
        readBytes = 0;
        watchdog.tick();
        applier.write();
        subscriber.send();
    }

    boolean learnsFrom(ReplicationException failure) {
        return subscriber.learnsFrom(failure);
    }

    /** Sends all that is held back, and waits for its outcome. */
    private void write() {
        watchdog.tick();
        applier.write();
        subscriber.flush();
    }

    /** Ends a group. Returns whether it held anything for this subscriber. */
    boolean finish(Manner manner) {
        readBytes = 0;
        boolean any = begun;
        if (any && manner.commits()) {
            watchdog.tick();
            applier.write();
            commit(manner.lightly());
        } else if (any) {
            write();
            omissions.enter();
            recorded = moved;
            begun = false;
        }
        return any;
    }

    /** Records that transactions were passed over. */
    void record(long passed) {
        checkpoint.move(recorded, passed, List.of(publisher));
        moved = passed;
        commit(false);
    }

    private void commit(boolean lightly) {
        boolean plain = lightly && !omissions.isPending() && !applier.isAltering();
        if (omissions.isPending()) {
            // What is entered must not be a part of something that fails.
            subscriber.flush();
            omissions.enter();
        }
        if (applier.isAltering()) {
            watchdog.rest();
        }
        if (!plain) {
            subscriber.commit();
        }
        durable = plain && subscriber.commitLightly() ? durable : moved;
        applier.committed();
        recorded = moved;
        begun = false;
    }

    void rollback() {
        readBytes = 0;
        applier.rollback();
        omissions.forget();
        moved = recorded;
        begun = false;
        continues = false;
        fault = null;
    }
}
