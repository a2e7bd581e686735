package dev.offprint.testing;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** A test with a fresh publisher, a fresh subscriber, and a rig between them. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
public abstract class Scenario<P extends Db, S extends Db> implements Pair {
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final Supplier<S> subscribers;
    protected final P publisher;
    protected final S subscriber;
    protected final Rig rig;

    protected Scenario(Supplier<P> publishers, Supplier<S> subscribers) {
        this.subscribers = subscribers;
        publisher = publishers.get();
        subscriber = subscribers.get();
        rig = new Rig(publisher, subscriber);
        resources.addAll(List.of(subscriber, publisher));
    }

    /** Closes something when the test has ended. */
    @Override
    public final <T extends AutoCloseable> T own(T resource) {
        resources.push(resource);
        return resource;
    }

    @Override
    public final P publisher() {
        return publisher;
    }

    @Override
    public final S subscriber() {
        return subscriber;
    }

    @Override
    public final S anotherSubscriber() {
        return own(subscribers.get());
    }

    @Override
    public final Rig rig() {
        return rig;
    }

    @AfterEach
    final void closeAll() throws Exception {
        rig.close();
        for (AutoCloseable resource : resources) {
            resource.close();
        }
    }
}
