package dev.offprint.core.feed;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.LogSink;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Position;
import dev.offprint.core.store.Batch;
import dev.offprint.core.store.BatchWriter;
import dev.offprint.core.store.Layouts;
import dev.offprint.core.store.StoredLog;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Moves a publisher's log into the store, for one connection to it.
 *
 * <p>Five rules keep the store an exact copy of the log's commits.
 *
 * <ul>
 *   <li>The publisher releases only what {@link #durable} covers, and that moves only after the store has synced.
 *   <li>A publisher that crashed may have forgotten what it released, and send it again. Such repeats are dropped.
 *   <li>A publisher that was restored from a file copy also starts early, but then tells another history under the
 *       same places, and dropping that would leave a silent gap. So a repeat must end with the very commit that the
 *       store saw last, and until it has, nothing more is released.
 *   <li>Agents may have been given commits that a crash kept from the store. The last of them must come again too.
 *   <li>A write that fails has lost its batch. Another after it would move the head over the gap, so none is made:
 *       the next reading begins where the store ends.
 * </ul>
 */
final class LogReader implements LogSink, AutoCloseable {
    private static final int BATCH_BYTES = 1 << 20;
    private static final long LONGEST_HOLD_NANOS = Duration.ofMillis(100).toNanos();
    private static final long IDLE_SYNC_NANOS = Duration.ofSeconds(1).toNanos();

    /** Under a steady load the store is written this often, and agents are given the commits between. */
    private static final long LONGEST_LEAD_NANOS = Duration.ofMillis(50).toNanos();

    private static final int MOST_LEAD_BYTES = 256 << 10;

    private final String publisher;
    private final Lead lead;
    private final StoredLog log;
    private final BatchWriter batch;
    private final UnaryOperator<Change> trimming;
    private final Consumer<Batch> admit;
    private final Runnable started;
    private final StoredLog.Extent initial;
    private Supplier<String> bookmarks = () -> "";
    private long durable;
    private long head;
    private long lastCommit;
    private @Nullable ReplicationException failedWrite;

    private boolean repeating;
    private boolean lastCommitRepeated;
    private boolean commitsUnstored;
    private boolean hasChanges;
    private boolean hasParts;
    /** The commit that agents were given before this reading, until it has come again; otherwise 0. */
    private long owed;

    private long offered;
    /** Whether someone may look in the store for what it lacks: a mark, or a change that isn't to a row. */
    private boolean urgent;

    private long storedAtNanos = System.nanoTime() - IDLE_SYNC_NANOS;
    private long heldSinceNanos;

    /** @param admit fails if the store has no room for a batch */
    LogReader(
            String publisher,
            StoredLog log,
            Lead lead,
            Layouts layouts,
            UnaryOperator<Change> trimming,
            Consumer<Batch> admit,
            Runnable started) {
        this.admit = admit;
        this.trimming = trimming;
        this.publisher = publisher;
        this.log = log;
        this.lead = lead;
        this.batch = new BatchWriter(layouts);
        this.started = started;
        log.discardParts();
        initial = log.presentExtent();
        head = initial.head().place();
        lastCommit = initial.lastCommit();
        long noted = log.lead(initial.head());
        owed = noted > head ? noted : 0;
    }

    /** Fails unless the publisher's log continues a store whose head was between two places while it was asked. */
    static void verify(String publisher, Capture.Bounds bounds, long headBefore, long headAfter) {
        if (bounds.released() > headAfter) {
            throw ReplicationException.logLost(
                    ("%s on publisher \"%s\" starts at %s, but the store ends at %s, so the changes"
                                    + " between are lost: either it was re-created, or the store is older than the one last used")
                            .formatted(
                                    bounds.keeper(),
                                    publisher,
                                    Position.format(bounds.released()),
                                    Position.format(headAfter)));
        }
        if (bounds.end() < headBefore) {
            throw restored(publisher);
        }
    }

    private static ReplicationException restored(String publisher) {
        return ReplicationException.logLost(
                ("publisher \"%s\" was restored from a backup or replaced: its log no longer"
                                + " holds commits that the store took from it")
                        .formatted(publisher));
    }

    @Override
    public void start(Capture.Bounds bounds, Supplier<String> given) {
        bookmarks = given;
        verify(publisher, bounds, Math.max(head, owed), head);
        durable = bounds.released();
        repeating = durable < head;
        lastCommitRepeated = durable >= lastCommit;
        started.run();
    }

    @Override
    public void route(List<String> servers) {
        batch.route(servers);
    }

    @Override
    public void change(Change change) {
        if (batch.openSize() >= BATCH_BYTES) {
            if (batch.hasCommitted()) {
                store();
            }
            write(() -> log.appendPart(admitted(batch.takePart())));
            hasParts = true;
        }
        batch.change(trimming.apply(change));
        hasChanges = true;
        urgent |= !Change.isOfRow(change);
    }

    @Override
    public void commit(long place, long committedMicros) {
        if (repeating && isRepeat(place)) {
            rollback();
        } else {
            owed = place == owed ? 0 : owed;
            checkNotPassed(place);
            if (hasChanges) {
                batch.commit(place, committedMicros);
            } else {
                batch.discard();
                urgent = true;
            }
            head = place;
            lastCommit = place;
            long now = System.nanoTime();
            if (!commitsUnstored) {
                commitsUnstored = true;
                heldSinceNanos = now;
            }
            if (hasParts || batch.size() >= BATCH_BYTES || now - heldSinceNanos > LONGEST_HOLD_NANOS) {
                lead.setBehind(hasParts || batch.size() >= BATCH_BYTES);
                store();
            }
        }
        hasChanges = false;
        hasParts = false;
    }

    @Override
    public void rollback() {
        batch.discard();
        if (hasParts) {
            log.discardParts();
        }
        hasChanges = false;
        hasParts = false;
    }

    private boolean isRepeat(long place) {
        lastCommitRepeated |= place == initial.lastCommit();
        if (place > initial.lastCommit() && place <= head) {
            throw restored(publisher);
        }
        boolean repeat = place <= head;
        endRepeat(place);
        return repeat;
    }

    private void endRepeat(long reached) {
        if (reached >= head) {
            if (!lastCommitRepeated) {
                throw restored(publisher);
            }
            repeating = false;
            durable = head;
        }
    }

    @Override
    public void progress(long place) {
        if (repeating) {
            endRepeat(place);
        }
        checkNotPassed(place);
        head = Math.max(head, place);
    }

    private void checkNotPassed(long place) {
        if (owed != 0 && place >= owed) {
            throw restored(publisher);
        }
    }

    @Override
    public Optional<Duration> lull() {
        lead.setBehind(false);
        if (commitsUnstored && offer()) {
            long left = LONGEST_LEAD_NANOS - (System.nanoTime() - storedAtNanos);
            if (left > 0) {
                return Optional.of(Duration.ofMillis(left / 1_000_000 + 1));
            }
        }
        idle();
        return Optional.empty();
    }

    /** Returns whether agents have all the commits that the store lacks. */
    private boolean offer() {
        if (offered != lastCommit
                && !urgent
                && owed == 0
                && batch.openSize() == 0
                && batch.size() <= MOST_LEAD_BYTES
                && log.noteLead(initial.head().at(lastCommit))) {
            lead.offer(batch.copyNewest());
            offered = lastCommit;
        }
        return offered == lastCommit;
    }

    @Override
    public void idle() {
        // Log that held no commit is released lazily: on a busy server it would cost a sync for every message.
        if (commitsUnstored || (!repeating && head > durable && System.nanoTime() - storedAtNanos > IDLE_SYNC_NANOS)) {
            store();
        }
        lead.setBehind(false);
    }

    @Override
    public long durable() {
        return durable;
    }

    private Batch admitted(Batch next) {
        admit.accept(next);
        return next;
    }

    /** Stores what agents have been given, however the reading has ended. */
    @Override
    public void close() {
        lead.end();
        lead.setBehind(false);
        if (offered > durable && failedWrite == null) {
            rollback();
            store();
        }
    }

    private void write(Runnable work) {
        if (failedWrite != null) {
            throw failedWrite;
        }
        try {
            work.run();
        } catch (RuntimeException | Error thrown) {
            failedWrite = ReplicationException.of(thrown);
            throw thrown;
        }
    }

    private void store() {
        lead.end();
        write(() -> {
            if (batch.hasCommitted()) {
                log.append(admitted(batch.takeCommitted()), head, lastCommit, bookmarks.get());
            } else {
                log.advance(head, lastCommit, bookmarks.get());
            }
        });
        durable = head;
        commitsUnstored = false;
        urgent = hasChanges && urgent;
        storedAtNanos = System.nanoTime();
    }
}
