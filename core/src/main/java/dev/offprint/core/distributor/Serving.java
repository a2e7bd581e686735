package dev.offprint.core.distributor;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.store.DistributionStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Carries out requests with the agents of this process. */
final class Serving {
    private final DistributionStore store;
    private final Agents agents;
    private final Lifetime lifetime;

    Serving(DistributionStore store, Agents agents, Lifetime lifetime) {
        this.store = store;
        this.agents = agents;
        this.lifetime = lifetime;
    }

    /** Steers on the calling thread; what takes long completes later, and ends when it is no longer wanted. */
    CompletableFuture<List<String>> serve(Request request, Lifetime wanted) {
        Configuration configuration = agents.configuration();
        Steering steering = new Steering(store, agents, lifetime);
        Dropping dropping = new Dropping(store, agents, request.force(), lifetime);
        Deciding deciding = new Deciding(store, agents);
        String name = request.subject();
        Supplier<Subscription> named = () -> configuration.subscription(name);
        BiFunction<String, Function<Turns, List<String>>, CompletableFuture<List<String>>> beside =
                (thread, work) -> agents.guests()
                        .start(thread + " " + name, wanted, own -> turn(work, new Turns(store, agents, wanted, own)));
        return switch (request.verb()) {
            case PAUSE -> done(steering.pause(named.get()));
            case RESUME -> done(steering.resume(named.get()));
            case REINITIALIZE -> done(steering.reinitialize(named.get(), request.objects()));
            case RELEASE_LOG -> done(steering.releaseLog(name));
            case SNAPSHOT_DONE -> done(steering.snapshotDone(named.get()));
            case DROP ->
                done(
                        request.objects().isEmpty()
                                ? dropping.subscription(name)
                                : dropping.articles(named.get(), request.objects()));
            case FORGET ->
                done(
                        Registry.in(store.catalog()).subscriptions().get(name).isEmpty()
                                ? List.of()
                                : dropping.subscription(name));
            case DROP_ALL ->
                done(Stream.concat(dropping.all().stream(), agents.tenancy().drop(request.force()).stream())
                        .toList());
            case SKIP -> done(deciding.skip(named.get(), request.objects().get(0)));
            case APPLY_DDL -> deciding.applyDdl(named.get());
            case CATCH_UP -> beside.apply("wait for", turns -> turns.await(named.get()));
            case SYNC -> beside.apply("sync", turns -> turns.sync(named.get()));
            case READ_LOG -> beside.apply("read", turns -> turns.read(configuration.server(name)));
            case DISTRIBUTE -> beside.apply("distribute", turns -> turns.distribute(named.get()));
            case SNAPSHOT -> beside.apply("snapshot", turns -> turns.snapshot(named.get()));
            case REFRESH -> beside.apply("refresh", turns -> turns.refresh(named.get()));
            case CLEAN_UP ->
                beside.apply("cleanup", turns -> name.isEmpty() ? turns.cleanUp() : turns.cleanUpForAnother(name));
            case ARRIVE -> throw ReplicationException.busy("its agent isn't lent");
            case VALIDATE, REPAIR -> beside.apply("validate", turns -> turns.validate(named.get(), request));
        };
    }

    /** Whoever hears how it ended may read the status next, and must find the same there. */
    private List<String> turn(Function<Turns, List<String>> work, Turns turns) {
        try {
            return work.apply(turns);
        } finally {
            agents.publish();
        }
    }

    private static CompletableFuture<List<String>> done(List<String> lines) {
        return CompletableFuture.completedFuture(lines);
    }
}
