package dev.offprint.core.feed;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.Worker;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Share;
import dev.offprint.core.history.Work;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Position;
import dev.offprint.core.store.Batch;
import dev.offprint.core.store.Layouts;
import dev.offprint.core.store.Shelf;
import dev.offprint.core.store.StoredLog;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Keeps a publisher's {@link LogReader} connected, and knows why when it isn't. */
public final class LogReading {
    private static final String REMEDY =
            ". Run `offprint reinitialize` on each of its subscriptions to copy the tables again";

    private final String name;
    private final Publisher publisher;
    private final Capture capture;
    private final StoredLog log;
    private final Shelf<Trouble> trouble;
    private final Premises premises;
    private final Room.Share room;
    private final Claims claims;
    private final Horizons horizons;
    private final Layouts layouts;
    private final AtomicInteger wakers = new AtomicInteger();
    private final AtomicLong changes = new AtomicLong();
    private final Runnable announce;
    private volatile Lead lead;
    private volatile @Nullable Worker worker;
    private CompletableFuture<?> ended = CompletableFuture.completedFuture(true);

    /** The place that someone waits for, at which a reader with a schedule may rest. */
    private long needed;

    LogReading(
            String name,
            Publisher publisher,
            Capture capture,
            Layouts layouts,
            Claims claims,
            Horizons horizons,
            Premises premises,
            Runnable announce) {
        this.announce = announce;
        lead = new Lead(announce);
        this.name = name;
        this.publisher = publisher;
        this.capture = capture;
        this.log = premises.store().log(name);
        this.layouts = layouts;
        this.claims = claims;
        this.horizons = horizons;
        this.trouble = StoredFeed.troubleIn(StoredFeed.catalogOf(premises.store(), name));
        this.premises = premises;
        this.room = premises.room().new Share(name, log);
    }

    /** Does nothing if the log is being read. */
    synchronized void start(Lifetime lifetime) {
        Worker current = worker;
        if (current != null && !current.done().isDone()) {
            return;
        }
        Worker next = new Worker("log reader of " + name, premises.patience(), lifetime);
        worker = next;
        ended = premises.history()
                .begin(List.of(Work.READ.task(name)), changes::get)
                .endWith(next);
        next.start(attempt -> read(next, attempt));
        var unused = next.done().whenComplete((result, failure) -> announce.run());
    }

    /** Returns whether the reader is at rest, and so must be started for that. */
    synchronized boolean need(long place) {
        needed = Math.max(needed, place);
        return worker == null;
    }

    /** Keeps the reader from resting, until that is withdrawn. */
    public Lifetime.Registration keepAwake() {
        wakers.incrementAndGet();
        return wakers::decrementAndGet;
    }

    /** Stops a reader that is well and has read what was needed. */
    public synchronized void rest() {
        Worker current = worker;
        if (current != null && current.failure().isEmpty() && wakers.get() == 0 && head().place() >= needed) {
            stop();
        }
    }

    /** How many this process has stored. */
    public long changes() {
        return changes.get();
    }

    private void read(Worker reading, Lifetime attempt) {
        try {
            room.await(premises.patience(), attempt);
            verifyToGoOn();
            Consumer<Batch> admit = batch -> {
                room.admit(batch.size());
                changes.addAndGet(batch.changes());
            };
            Trimming trimming = new Trimming(claims::partial);
            UnaryOperator<Change> sealing = premises.sealing();
            Runnable started = () -> {
                reading.recovered();
                trouble.remove("");
            };
            try (LogReader reader = new LogReader(
                    name, log, lead, layouts, change -> sealing.apply(trimming.apply(change)), admit, started)) {
                capture.read(bookmark(), reader, attempt);
            }
        } catch (RuntimeException | Error thrown) {
            ReplicationException failure = withRemedy(ReplicationException.of(thrown));
            if (!attempt.hasEnded()) {
                trouble.put("", new Trouble(failure.kind(), failure.message()));
            }
            throw failure;
        }
    }

    synchronized void stop() {
        Worker current = worker;
        if (current != null) {
            current.stop();
            Threads.awaitEnd(ended);
            room.leave();
            needed = 0;
            worker = null;
        }
    }

    void checkAlive() {
        Worker current = worker;
        if (current != null && current.hasFailed()) {
            ReplicationException failure = current.failure().orElseThrow();
            throw failure.isTransient() ? ReplicationException.stop(failure.message(), failure) : failure;
        }
    }

    /** As {@link #verify}, for the store's owner, before it takes anything from the publisher. */
    void verifyToGoOn() {
        Capture.Bounds bounds = verify();
        if (!horizons.isDrawn()) {
            horizons.draw(capture.horizon(bookmark(), bounds));
        }
    }

    /** Fails as a lost log unless the publisher is the one that the store follows, and has all that comes next. */
    Capture.Bounds verify() {
        try {
            Position before = head();
            Capture.Bookmark stored = bookmark();
            String identity = publisher.identity();
            if (!identity.equals(before.publisher()) && !capture.survivesFailover(stored)) {
                throw ReplicationException.logLost(
                        "publisher \"%s\" was replaced: the store follows %s, and its URL now leads to %s. That is another database, or a standby whose log lacks or has purged what comes next"
                                .formatted(name, before.publisher(), identity));
            }
            long given = Math.max(before.place(), log.lead(before));
            Capture.Bounds bounds = capture.bounds(stored);
            // What the publisher has released may have been stored by another node.
            log.catchUp();
            LogReader.verify(name, bounds, given, head().place());
            return bounds;
        } catch (ReplicationException e) {
            throw withRemedy(e);
        }
    }

    /** Asks the last reader too, since some losses show only in the stream. */
    boolean isLost() {
        try {
            verify();
        } catch (ReplicationException e) {
            if (e.kind() != ReplicationException.Kind.LOG_LOST) {
                throw e;
            }
            return true;
        }
        return trouble.get("")
                .filter(last -> last.kind() == ReplicationException.Kind.LOG_LOST)
                .isPresent();
    }

    Lead lead() {
        return lead;
    }

    /** For a log that is about to be deleted. Those who still read it must get nothing of the next. */
    void forget() {
        trouble.remove("");
        lead = new Lead(announce);
    }

    Capture.Bookmark bookmark() {
        StoredLog.Extent extent = log.presentExtent();
        return new Capture.Bookmark(extent.head().place(), extent.bookmark());
    }

    private Position head() {
        return log.presentExtent().head();
    }

    private static ReplicationException withRemedy(ReplicationException failure) {
        return failure.kind() != ReplicationException.Kind.LOG_LOST
                        || failure.message().endsWith(REMEDY)
                ? failure
                : new ReplicationException(failure.kind(), failure.message() + REMEDY, failure);
    }
}
