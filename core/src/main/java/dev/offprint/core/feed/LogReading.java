package dev.offprint.core.feed;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Worker;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.model.Position;
import dev.offprint.core.store.Shelf;
import dev.offprint.core.store.StoredLog;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps a publisher's {@link LogReader} connected, and knows why when it isn't. */
final class LogReading {
    private static final String REMEDY =
            ". Run `offprint reinitialize` on each of its subscriptions to copy the tables again";

    private final String name;
    private final Publisher publisher;
    private final Capture capture;
    private final StoredLog log;
    private final Shelf<Trouble> trouble;
    private final Function<Runnable, LogReader> readers;
    private volatile @Nullable Worker worker;

    /** @param readers makes the reader for one connection, given what it runs once that has begun */
    LogReading(
            String name,
            Publisher publisher,
            Capture capture,
            StoredLog log,
            Shelf<Trouble> trouble,
            Function<Runnable, LogReader> readers) {
        this.name = name;
        this.publisher = publisher;
        this.capture = capture;
        this.log = log;
        this.trouble = trouble;
        this.readers = readers;
    }

    /** Does nothing if the log is being read. */
    synchronized void start(Worker.Patience patience, Lifetime lifetime, Runnable ended) {
        Worker current = worker;
        if (current != null && !current.done().isDone()) {
            return;
        }
        Worker next = new Worker("log reader of " + name, patience, lifetime);
        worker = next;
        next.start(attempt -> read(next, attempt));
        var unused = next.done().whenComplete((result, failure) -> ended.run());
    }

    private void read(Worker reading, Lifetime attempt) {
        try {
            verify();
            capture.read(
                    bookmark(),
                    readers.apply(() -> {
                        reading.recovered();
                        forgetTrouble();
                    }),
                    attempt);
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

    /** Fails as a lost log unless the publisher is the one that the store follows, and has all that comes next. */
    void verify() {
        try {
            Position before = head();
            Capture.Bookmark stored = bookmark();
            String identity = publisher.identity();
            if (!identity.equals(before.publisher()) && !capture.survivesFailover(stored)) {
                throw ReplicationException.logLost(
                        "publisher \"%s\" was replaced: the store follows %s, and its URL now leads to %s"
                                .formatted(name, before.publisher(), identity));
            }
            LogReader.verify(name, capture.bounds(stored), before.place(), head().place());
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

    void forgetTrouble() {
        trouble.remove("");
    }

    Capture.Bookmark bookmark() {
        StoredLog.Extent extent = log.extent().orElseThrow();
        return new Capture.Bookmark(extent.head().place(), extent.bookmark());
    }

    private Position head() {
        return log.extent().orElseThrow().head();
    }

    private static ReplicationException withRemedy(ReplicationException failure) {
        return failure.kind() != ReplicationException.Kind.LOG_LOST
                        || failure.message().endsWith(REMEDY)
                ? failure
                : new ReplicationException(failure.kind(), failure.message() + REMEDY, failure);
    }
}
