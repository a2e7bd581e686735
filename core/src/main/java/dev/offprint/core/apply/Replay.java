package dev.offprint.core.apply;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.AgentSettings;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.journal.Journal;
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
 * <p>A folded group can fail although each of its changes is right, as when a unique value moves between rows. It is then
 * read again and applied in order. If that fails too, something is really wrong: the group is halved until one
 * transaction is left, so that all before it get applied, and that one is checked after every command, so that the error
 * names the command at fault.
 */
final class Replay {
    private static final Logger LOG = LoggerFactory.getLogger(Replay.class);

    /** In one commit, while a backlog fills each. With more, the subscriber can't reuse the room of old rows soon enough. */
    private static final int MOST_READS = 2;

    /** A read is folded in pieces of this weight, so that only its rows stay in memory. */
    private static final long PIECE_BYTES = 2 << 20;

    /**
     * The care taken after a failure.
     *
     * @param until the place up to which changes are applied in order
     * @param mostTransactions in one group
     * @param checkedFrom the command from which each is checked alone
     */
    private record Care(long until, long mostTransactions, long checkedFrom) {
        static final Care NONE = new Care(0, Long.MAX_VALUE, Long.MAX_VALUE);
    }

    private final Assignment assignment;
    private final AgentSettings settings;
    private final Feed feed;
    private final Delivery delivery;
    private final Watchdog watchdog;
    private final Position from;

    private Intake reader;
    private Care care = Care.NONE;
    private long passed;
    private boolean commits = true;
    private boolean lightly;
    private long transactions;
    private long commands;
    private int reads;
    private long transactionsBeforeRead;
    private long commandsBeforeRead;
    private boolean closed;
    private boolean drained;
    private AgentStatus.@Nullable Latency latency;

    Replay(Assignment assignment, Feed feed, Delivery delivery, Watchdog watchdog, Position from) {
        this.assignment = assignment;
        this.settings = assignment.settings();
        this.feed = feed;
        this.delivery = delivery;
        this.watchdog = watchdog;
        this.from = from;
        passed = from.place();
        reader = intake();
    }

    /** A split counts commands. A transaction that the store lacks may come again with fewer, once a table has been dropped. */
    private Intake intake() {
        return new Intake(settings.splitCommands() > 0 ? feed.read(passed) : feed.follow(passed));
    }

    /** Leaves all that it applies in the subscriber's open transaction, and so can't try anything again. */
    Replay uncommitted(boolean inOrder) {
        commits = false;
        care = inOrder ? new Care(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE) : Care.NONE;
        return this;
    }

    /** Lets its commits be durable only once they are recorded. */
    Replay lightly(boolean allowed) {
        lightly = allowed;
        return this;
    }

    /** The place that no crash of the subscriber takes it back behind. */
    long durable() {
        return delivery.durable();
    }

    /** The place that the subscriber knows itself to be at. */
    long recorded() {
        return delivery.recorded();
    }

    /** The place up to which nothing is left to apply. */
    long passed() {
        return passed;
    }

    /** The same, of a feed that had a head before the last step. */
    long reached(long head) {
        return Math.max(passed, reader.before(head));
    }

    AgentStatus.@Nullable Latency latency() {
        return latency;
    }

    /** Whether what it records is the agent's own position, and is committed. */
    boolean movesPosition() {
        return commits && delivery.isPosition();
    }

    /** Whether a step up to a place would find anything. */
    boolean hasNext(long limit) {
        Transaction next = reader.peek();
        return next != null && next.place() <= limit;
    }

    /** Whether the last group ended because nothing more was waiting. */
    boolean tookAll() {
        return drained;
    }

    /** Whether a schema change has made the copies other than they were at the start. */
    boolean hasAltered() {
        return delivery.hasAltered();
    }

    /** Records that transactions were passed over, and makes all durable. Neither is worth doing for each. */
    void record() {
        if (passed > recorded()) {
            delivery.record(passed);
        }
        delivery.harden();
    }

    /** Applies one group of transactions at or before a place. False if none was waiting. */
    boolean step(long limit) {
        transactions = 0;
        commands = 0;
        reads = 0;
        beginRead();
        closed = false;
        List<Transaction> piece = gather(limit, null);
        if (piece.isEmpty()) {
            return false;
        }
        Delivery.Manner manner = new Delivery.Manner(care.until() != 0, care.checkedFrom(), commits, lightly);
        List<String> route = piece.get(0).route();
        long to = passed;
        try {
            Transaction last;
            do {
                to = piece.get(piece.size() - 1).place();
                last = apply(piece, to, manner);
                piece = goesOn(manner) ? gather(limit, route) : List.of();
            } while (!piece.isEmpty());
            if (delivery.finish(manner)) {
                latency = AgentStatus.Latency.of(last);
                assignment.activity().delivered(transactions, delivery.takeRows());
            }
            passed = to;
            care = passed >= care.until() ? Care.NONE : care;
        } catch (ReplicationException e) {
            takeMoreCare(e, piece.isEmpty() ? to : piece.get(piece.size() - 1).place());
        } finally {
            watchdog.rest();
        }
        return true;
    }

    /** Whether the commit takes more, if that is waiting. A read that has ended is sent first. */
    private boolean goesOn(Delivery.Manner manner) {
        boolean full = delivery.heldBytes() >= assignment.mostBytes();
        if (closed || !(full || drained || isReadReached())) {
            return !closed;
        }
        // A commit makes the agent wait for the subscriber, and then the subscriber for the next read.
        boolean another =
                settings.commitsLater(transactions, commands) || (full && reads < MOST_READS && !manner.inOrder());
        if (another) {
            delivery.send();
            beginRead();
        }
        return another;
    }

    private void beginRead() {
        reads++;
        transactionsBeforeRead = transactions;
        commandsBeforeRead = commands;
    }

    private boolean isReadReached() {
        return settings.read().isReached(transactions - transactionsBeforeRead, commands - commandsBeforeRead);
    }

    private void takeMoreCare(ReplicationException failure, long to) {
        if (failure.isTransient() || !commits || watchdog.hasFired()) {
            throw failure;
        }
        if (delivery.fault().isPresent() || care.checkedFrom() != Long.MAX_VALUE) {
            throw stop(failure, to);
        }
        LOG.debug("applying the transactions up to {} again: {}", Position.format(to), failure.message());
        long checked = transactions == 1 ? delivery.commandsChecked() : Long.MAX_VALUE;
        delivery.rollback();
        if (care.until() != 0) {
            care = new Care(care.until(), Math.max(1, transactions / 2), checked);
        } else if (!delivery.learnsFrom(failure)) {
            care = new Care(to, transactions, Long.MAX_VALUE);
        }
        reader = intake();
    }

    private ReplicationException stop(ReplicationException failure, long place) {
        // Offprint's own refusals say what to do; the server's words don't.
        String remedy =
                failure.message().contains("`offprint ") || failure.message().contains("article's")
                        ? ""
                        : ". Mend the subscriber and run `offprint resume` or `offprint sync`; or `offprint validate --repair` mends its rows, `offprint skip` passes over the transaction, and `offprint reinitialize` copies the tables again";
        String message = "transaction %s, %s: %s%s"
                .formatted(
                        Position.format(place),
                        delivery.fault()
                                .map(fault -> "command " + fault.command() + ", " + fault.description())
                                .orElse("as it committed"),
                        failure.message(),
                        remedy);
        assignment
                .journal()
                .stoppedAt(new Journal.Failure(
                        from.at(place),
                        delivery.fault().map(Delivery.Fault::command).orElse(null),
                        message));
        return ReplicationException.stop(message, failure);
    }

    /** A piece of a read. With a route, it joins a commit that holds transactions of that route already. */
    private List<Transaction> gather(long limit, @Nullable List<String> route) {
        List<Transaction> piece = new ArrayList<>();
        List<String> shared = route;
        long bytes = 0;

        long last = care.until() == 0 ? limit : Math.min(limit, care.until());
        while (!closed && bytes < Math.min(PIECE_BYTES, assignment.mostBytes()) && !isReadReached()) {
            Transaction next = reader.peek();
            drained = next == null;
            if (next == null || next.place() > last) {
                break;
            }
            List<Transaction> parts = next.complete() ? List.of(next) : reader.parts(assignment.mostBytes() / 2);
            boolean apart = delivery.standsApart(parts);
            if (shared != null && (apart || !next.route().equals(shared))) {
                break;
            }
            for (int i = 0; i < parts.size(); i++) {
                piece.add(parts.get(i));
                reader.advance();
                bytes += parts.get(i).weight();
                commands += parts.get(i).changes().size();
            }
            shared = next.route();
            closed = ++transactions >= care.mostTransactions()
                    || apart
                    || settings.commit().isReached(transactions, commands);
        }

        return piece;
    }

    /** Returns the last part that it applied. */
    private Transaction apply(List<Transaction> piece, long to, Delivery.Manner manner) {
        Transaction last = piece.get(piece.size() - 1);
        delivery.expect(piece);
        for (int i = 0; i < piece.size(); i++) {
            delivery.apply(piece.get(i), passed, to, manner);
        }
        piece.clear();
        while (!last.complete()) {
            if (delivery.heldBytes() >= assignment.mostBytes()) {
                delivery.send();
            }
            last = requireNonNull(reader.peek(), "a transaction is readable only when all its parts are");
            reader.advance();
            delivery.apply(last, passed, to, manner);
        }
        return last;
    }
}
