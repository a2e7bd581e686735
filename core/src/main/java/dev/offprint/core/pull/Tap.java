package dev.offprint.core.pull;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.apply.Doorbell;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.feed.Source;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One reading of the store for a puller, which its acknowledgements follow. */
public final class Tap {
    private static final Duration REVIEW_EVERY = Duration.ofMillis(500);

    /** Lets a few small transactions share a frame. */
    private static final Duration GATHERING = Duration.ofMillis(2);

    private final Outlet outlet;
    private final Articles articles;
    private final Source source;
    private final Lifetime lifetime;
    private volatile long given;
    private long acknowledged;

    /** A transaction that was given, without its changes, whose acknowledgement tells the latency. */
    private volatile @Nullable Transaction timed;

    private boolean begun;

    Tap(Outlet outlet, Articles articles, Source source, long after, Lifetime lifetime) {
        this.outlet = outlet;
        this.articles = articles;
        this.source = source;
        this.lifetime = lifetime;
        given = after;
        acknowledged = after;
    }

    /** The puller's store durably has all up to the place. For one thread, which needn't be the reading one. */
    public void acknowledge(long place) {
        if (place > given || place < acknowledged) {
            throw Refusal.stop("an acknowledgement of what wasn't sent");
        }
        acknowledged = place;
        Transaction last = timed;
        boolean arrived = last != null && last.place() <= place;
        if (arrived) {
            timed = null;
        }
        outlet.acknowledge(source, place, last != null && arrived ? AgentStatus.Latency.of(last) : null, lifetime);
    }

    /** Only ever ends by failing. */
    void run(Outflow out, Runnable flowing) {
        String subscription = outlet.started(source).subscription();
        Doorbell bell = new Doorbell();
        try (lifetime;
                Lifetime.Registration changes = source.onChange(bell::ring);
                Lifetime.Registration end = lifetime.onEnd(bell::ring)) {
            Feed.Reader reader = source.read(given);
            Cutting cutting = new Cutting(subscription, outlet.members(), change -> {
                if (!begun) {
                    begun = true;
                    out.route(Objects.requireNonNull(reader.peek()).route());
                }
                if (change instanceof Change.Dropped) {
                    // The puller is about to ask whether another table has its name.
                    source.forgetInventory();
                }
                out.change(change);
            });
            String bookmark = "";

            while (!lifetime.hasEnded()) {
                String now = outlet.terms().map(Outlet.Terms::bookmark).orElse(bookmark);
                if (!now.equals(bookmark)) {
                    out.bookmark(now);
                    bookmark = now;
                }
                if (reader.peek() != null) {
                    checkSource();
                    give(reader, cutting, out);
                } else {
                    rest(reader, out);
                    flowing.run();
                    bell.await(REVIEW_EVERY);
                    lifetime.sleep(GATHERING);
                }
            }
            throw Refusal.busy("the subscription was dropped there, or another link reads for it now");
        } catch (ReplicationException e) {
            if (e.kind() == ReplicationException.Kind.STOP && outlet.terms().isPresent()) {
                checkLog();
            }
            throw e;
        }
    }

    /** To a reader, a log that is begun anew under it looks damaged or, if its places are smaller, idle. */
    private void checkLog() {
        var unused = outlet.started(source);
    }

    private void give(Feed.Reader reader, Cutting cutting, Outflow out) {
        long command = 0;
        Transaction part;
        do {
            lifetime.check();
            part = Objects.requireNonNull(reader.peek(), "a transaction is readable only when all its parts are");
            for (Change change : part.changes()) {
                var unused = articles.review();
                cutting.cut(change, new Member.Point(part.place(), ++command));
            }
            reader.advance();
        } while (!part.complete());
        given = part.place();
        if (begun) {
            begun = false;
            if (timed == null) {
                timed = new Transaction(
                        part.place(), part.committedMicros(), part.storedMicros(), List.of(), List.of(), true, 0);
            }
            out.commit(part.place(), part.committedMicros());
        }
    }

    /** A new source would take a puller that got its commits from here for one that is ahead of the store. */
    @SuppressWarnings("ReferenceEquality")
    private void checkSource() {
        if (articles.source() != source) {
            throw Refusal.busy("its publisher's settings have changed");
        }
    }

    private void rest(Feed.Reader reader, Outflow out) {
        long reached = reader.before(source.head());
        checkLog();
        checkSource();
        given = Math.max(given, reached);
        out.progress(given);
        var unused = articles.review();
        try {
            source.checkAlive();
        } catch (ReplicationException e) {
            throw e.kind() == ReplicationException.Kind.STOP ? Refusal.toBeMendedHere(e.message()) : e;
        }
    }
}
