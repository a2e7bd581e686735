package dev.offprint.testing.faults;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Home;
import dev.offprint.core.store.Ownership;
import dev.offprint.core.store.StoredLog;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** A real store, of whose writes one fails and the next succeeds, as on a disk that has room only for a small one. */
final class BalkingHome implements Home {
    private static final Set<String> WRITES = Set.of(
            "compareAndSet",
            "addAll",
            "remove",
            "start",
            "append",
            "appendPart",
            "discardParts",
            "advance",
            "trim",
            "delete");
    private static final Set<Class<?>> PARTS = Set.of(DistributionStore.class, Catalog.class, StoredLog.class);

    /** These must lead back here, and not to the real catalog. */
    private static final Set<String> VIEWS = Set.of("under", "shelf");

    enum Failure {
        BEFORE_THE_WRITE,
        /** As when a sync fails, or Kafka's answer is lost. */
        AFTER_THE_WRITE
    }

    private final Home real;
    private final Failure failure;
    private final AtomicInteger left;

    BalkingHome(Home real, int write, Failure failure) {
        this.real = real;
        this.failure = failure;
        left = new AtomicInteger(write);
    }

    boolean hasFailed() {
        return left.get() <= 0;
    }

    @Override
    public boolean exists() {
        return real.exists();
    }

    @Override
    public DistributionStore open() {
        return real.open();
    }

    @Override
    public boolean isOwned() {
        return real.isOwned();
    }

    @Override
    public Optional<Ownership> own(Lifetime lifetime) {
        return real.own(lifetime).map(owned -> (Ownership) balking(Ownership.class, owned));
    }

    @Override
    public Duration lingering() {
        return real.lingering();
    }

    private Object balking(Class<?> type, Object part) {
        return Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> VIEWS.contains(method.getName())
                        ? InvocationHandler.invokeDefault(proxy, method, arguments)
                        : call(part, method, arguments));
    }

    private Object call(Object part, Method method, Object[] arguments) throws Throwable {
        boolean fails = WRITES.contains(method.getName()) && left.decrementAndGet() == 0;
        try {
            Object result = fails && failure == Failure.BEFORE_THE_WRITE ? null : method.invoke(part, arguments);
            if (fails) {
                throw new ReplicationException(
                        ReplicationException.Kind.UNREACHABLE, "the store balks at " + method.getName(), null);
            }
            return PARTS.contains(method.getReturnType()) ? balking(method.getReturnType(), result) : result;
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
