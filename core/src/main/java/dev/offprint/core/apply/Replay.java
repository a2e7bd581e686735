package dev.offprint.core.apply;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Transaction;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes as many whole transactions as are waiting, and applies them as one transaction of the subscriber.
 *
 * <p>A folded group can fail although each of its changes is right, as when a unique value moves between rows. It is
 * then read again and applied in order. If that fails too, something is really wrong: the group is halved until one
 * transaction is left, so that all before it get applied, and that one is checked after every command, so that the
 * error names the command at fault.
 */
final class Replay {
    private static final Logger LOG = LoggerFactory.getLogger(Replay.class);
    private static final int COMMANDS_PER_CHECK = 1000;

    /** Records in the subscriber's transaction, before its changes, how far they go. */
    interface Checkpoint {
        void move(long from, long to, List<String> route);
    }

    /**
     * The care taken after a failure.
     *
     * @param until the place up to which changes are applied in order
     * @param mostTransactions in one group
     * @param checkedFrom the command from which each is checked alone
     */
    private record Care(long until, int mostTransactions, long checkedFrom) {
        static final Care NONE = new Care(0, Integer.MAX_VALUE, Long.MAX_VALUE);
    }

    private final Feed feed;
    private final Subscriber subscriber;
    private final Applier applier;
    private final Checkpoint checkpoint;
    private final String publisher;
    private final long mostBytes;
    private Feed.Reader reader;
    private Care care = Care.NONE;
    private long recorded;
    private long passed;
    private boolean commits = true;
    private boolean begun;
    private long commands;
    private long commandsChecked;
    private AgentStatus.@Nullable Latency latency;

    Replay(Feed feed, Subscriber subscriber, Applier applier, Checkpoint checkpoint, Position from, long mostBytes) {
        this.feed = feed;
        this.subscriber = subscriber;
        this.applier = applier;
        this.checkpoint = checkpoint;
        this.publisher = from.publisher();
        this.mostBytes = mostBytes;
        recorded = from.place();
        passed = recorded;
        reader = feed.read(passed);
    }

    /** Leaves all that it applies in the subscriber's open transaction, and so can't try anything again. */
    Replay uncommitted(boolean inOrder) {
        commits = false;
        care = inOrder ? new Care(Long.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE) : Care.NONE;
        return this;
    }

    /** The place that the subscriber durably knows itself to be at. */
    long recorded() {
        return recorded;
    }

    /** The place up to which nothing is left to apply. */
    long passed() {
        return passed;
    }

    AgentStatus.@Nullable Latency latency() {
        return latency;
    }

    /** Records that transactions were passed over, which isn't worth a commit for each. */
    void record() {
        if (passed > recorded) {
            checkpoint.move(recorded, passed, List.of(publisher));
            subscriber.commit();
            recorded = passed;
        }
    }

    /** Applies one group of transactions at or before a place. False if none was waiting. */
    boolean step(long limit) {
        List<Transaction> group = gather(limit);
        if (group.isEmpty()) {
            return false;
        }
        long to = group.get(group.size() - 1).place();
        int size = group.size();
        try {
            apply(group, to);
            passed = to;
            if (passed >= care.until()) {
                care = Care.NONE;
            }
        } catch (ReplicationException e) {
            if (e.isTransient() || !commits || care.checkedFrom() != Long.MAX_VALUE) {
                throw e;
            }
            LOG.debug("applying the transactions up to {} again, in order: {}", Position.format(to), e.message());
            applier.rollback();
            care = care.until() == 0
                    ? new Care(to, size, Long.MAX_VALUE)
                    : new Care(care.until(), Math.max(1, size / 2), size == 1 ? commandsChecked : Long.MAX_VALUE);
            reader = feed.read(passed);
        }
        return true;
    }

    private List<Transaction> gather(long limit) {
        List<Transaction> group = new ArrayList<>();
        long bytes = 0;
        long last = care.until() == 0 ? limit : Math.min(limit, care.until());
        for (Transaction next = reader.peek(); next != null && next.place() <= last; next = reader.peek()) {
            if (!group.isEmpty()
                    && (!next.complete() || !next.route().equals(group.get(0).route()))) {
                break;
            }
            group.add(next);
            reader.advance();
            bytes += next.weight();
            if (!next.complete() || bytes >= mostBytes || group.size() >= care.mostTransactions()) {
                break;
            }
        }
        return group;
    }

    private void apply(List<Transaction> group, long to) {
        begun = false;
        commands = 0;
        commandsChecked = 0;
        Transaction last = group.get(group.size() - 1);
        group.forEach(transaction -> apply(transaction, to));
        group.clear();
        long bytes = last.weight();
        while (!last.complete()) {
            if (bytes >= mostBytes) {
                applier.write();
                subscriber.flush();
                bytes = 0;
            }
            last = requireNonNull(reader.peek(), "a transaction is readable only when all its parts are");
            reader.advance();
            apply(last, to);
            bytes += last.weight();
        }
        if (begun) {
            applier.write();
            if (commits) {
                subscriber.commit();
            } else {
                subscriber.flush();
            }
            recorded = to;
            latency = new AgentStatus.Latency(
                    Math.max(0, last.storedMicros() - last.committedMicros()),
                    Math.max(0, Transaction.nowMicros() - last.storedMicros()));
        }
    }

    private void apply(Transaction transaction, long to) {
        if (!transaction.route().isEmpty() && subscriber.isOn(transaction.route())) {
            return;
        }
        boolean inOrder = care.until() != 0;
        for (Change change : transaction.changes()) {
            commands++;
            if (!begun && applier.wants(change, transaction.place())) {
                List<String> route = new ArrayList<>(transaction.route());
                route.add(publisher);
                checkpoint.move(recorded, to, route);
                begun = true;
            }
            if (commands > care.checkedFrom()) {
                applyAlone(change, transaction);
            } else {
                applier.apply(change, transaction.place(), inOrder);
                if (inOrder && commands % COMMANDS_PER_CHECK == 0) {
                    subscriber.flush();
                    commandsChecked = commands;
                }
            }
        }
    }

    private void applyAlone(Change change, Transaction transaction) {
        try {
            applier.apply(change, transaction.place(), true);
            subscriber.flush();
        } catch (ReplicationException e) {
            if (e.isTransient() || !applier.wants(change, transaction.place())) {
                throw e;
            }
            String place = "transaction %s, command %d, %s"
                    .formatted(Position.format(transaction.place()), commands, applier.describe(change));
            // Offprint's own refusals say what to do; the server's words don't.
            String remedy = e.message().contains("`")
                    ? ""
                    : ". Mend the subscriber and run `offprint resume` or `offprint sync`, or copy the tables again with `offprint reinitialize`";
            throw ReplicationException.stop(place + ": " + e.message() + remedy, e);
        }
    }
}
