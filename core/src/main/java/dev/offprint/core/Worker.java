package dev.offprint.core;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one piece of work going on its own thread, trying again with back-off after each failure that may pass. */
public final class Worker {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final Duration FIRST_DELAY = Duration.ofMillis(100);
    private static final Duration LONGEST_DELAY = Duration.ofSeconds(5);

    /** How often an unreachable server is tried in a row. */
    public enum Patience {
        FOR_EVER(Integer.MAX_VALUE),
        BRIEF(5);

        private final int attempts;

        Patience(int attempts) {
            this.attempts = attempts;
        }
    }

    private final String name;
    private final Patience patience;
    private final Lifetime lifetime;
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private volatile @Nullable ReplicationException failure;
    private volatile boolean recovered;
    private int unreachable;

    /** Does nothing until {@link #start}, which must follow. */
    public Worker(String name, Patience patience, Lifetime parent) {
        this.name = name;
        this.patience = patience;
        this.lifetime = parent.child();
    }

    /** Each attempt gets a lifetime of its own, so that whatever it leaves running ends with it. */
    public void start(Consumer<Lifetime> work) {
        var unused = Threads.start(name, () -> keepTrying(work)).whenComplete((result, thrown) -> {
            if (thrown == null || lifetime.hasEnded()) {
                done.complete(null);
            } else {
                done.completeExceptionally(ReplicationException.of(thrown));
            }
            lifetime.close();
        });
    }

    /** The work says so once it is under way, which ends the back-off. */
    public void recovered() {
        if (failure != null) {
            LOG.info("{}: going on", name);
            failure = null;
        }
        recovered = true;
    }

    /** The last failure, until the work has recovered from it. */
    public Optional<ReplicationException> failure() {
        return Optional.ofNullable(failure);
    }

    /** Completes when the work has ended, exceptionally if it failed for good. */
    public CompletableFuture<Void> done() {
        return done;
    }

    public boolean hasFailed() {
        return done.isCompletedExceptionally();
    }

    /** Ends the work, and waits for that. */
    public void stop() {
        lifetime.close();
        Threads.awaitEnd(done);
    }

    private void keepTrying(Consumer<Lifetime> work) {
        RetryPolicy<Boolean> policy = RetryPolicy.<Boolean>builder()
                .handleIf(thrown -> isWorthRetrying(ReplicationException.of(thrown)))
                .withBackoff(FIRST_DELAY, LONGEST_DELAY)
                .withMaxAttempts(-1)
                .build();
        try (Lifetime.Registration ignored = lifetime.onEnd(Thread.currentThread()::interrupt)) {
            boolean finished;
            do {
                finished = Failsafe.with(policy).get(() -> attempt(work));
            } while (!finished && lifetime.sleep(FIRST_DELAY));
        }
    }

    /** False after a failure that followed a good spell, so that the back-off starts afresh. */
    private boolean attempt(Consumer<Lifetime> work) {
        recovered = false;
        try (Lifetime attempt = lifetime.child()) {
            work.accept(attempt);
            return true;
        } catch (RuntimeException | Error thrown) {
            ReplicationException now = ReplicationException.of(thrown);
            if (lifetime.hasEnded()) {
                return true;
            }
            boolean lost = now.kind() == ReplicationException.Kind.UNREACHABLE;
            unreachable = (recovered && patience == Patience.FOR_EVER ? 0 : unreachable) + (lost ? 1 : 0);
            if (now.isTransient()
                    && failure()
                            .filter(last -> last.message().equals(now.message()))
                            .isEmpty()) {
                LOG.warn("{}: {}; trying again", name, now.message());
            }
            LOG.debug("{} failed", name, now);
            failure = now;
            if (recovered && isWorthRetrying(now)) {
                return false;
            }
            throw now;
        }
    }

    private boolean isWorthRetrying(ReplicationException thrown) {
        return thrown.isTransient() && unreachable < patience.attempts && !lifetime.hasEnded();
    }
}
