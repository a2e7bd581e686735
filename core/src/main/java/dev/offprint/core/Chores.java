package dev.offprint.core;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats chores at intervals, each on a thread of its own. */
public final class Chores {
    private static final Logger LOG = LoggerFactory.getLogger(Chores.class);

    private Chores() {}

    /** Completes when the lifetime has ended. A failure is said once, and the chore goes on. */
    public static CompletableFuture<Void> repeat(String name, Duration rest, Lifetime lifetime, Runnable chore) {
        return Threads.start(name, () -> {
            String last = null;
            while (lifetime.sleep(rest)) {
                try {
                    chore.run();
                    last = null;
                } catch (RuntimeException | OutOfMemoryError thrown) {
                    String message = ReplicationException.of(thrown).message();
                    if (!message.equals(last) && !lifetime.hasEnded()) {
                        LOG.error("{}: {}", name, message);
                        LOG.debug("{} failed", name, thrown);
                    }
                    last = message;
                }
            }
        });
    }
}
