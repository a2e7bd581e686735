package dev.offprint.core.snapshot;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Slice;
import dev.offprint.core.engine.Subscriber;
import java.util.concurrent.atomic.AtomicReference;

/** Sessions at a subscriber that work on one table at the same time, each on a thread of its own. */
record Team(Server server, Lifetime lifetime) {
    interface Work {
        void run(Subscriber subscriber, Slice slice, Lifetime lifetime);
    }

    /** Each session commits its slice. The first failure ends the others, and is the one that is thrown. */
    void run(int size, Work work) {
        AtomicReference<ReplicationException> failure = new AtomicReference<>();
        try (Lifetime together = lifetime.child()) {
            Slice.all(size).stream()
                    .map(slice -> Threads.start("snapshot for " + server, () -> {
                        try (Subscriber subscriber = Engines.subscriber(server, together)) {
                            work.run(subscriber, slice, together);
                            subscriber.commit();
                        } catch (RuntimeException | Error thrown) {
                            failure.compareAndSet(null, ReplicationException.of(thrown));
                            together.close();
                        }
                    }))
                    .toList()
                    .forEach(Threads::awaitEnd);
        }
        ReplicationException first = failure.get();
        if (first != null) {
            throw first;
        }
    }
}
