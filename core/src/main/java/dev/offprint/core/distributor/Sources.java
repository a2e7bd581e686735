package dev.offprint.core.distributor;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Lifetime;
import dev.offprint.core.Quiet;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.Worker;
import dev.offprint.core.cluster.Charge;
import dev.offprint.core.cluster.Duty;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Schedule;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.StoreSettings;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.feed.Premises;
import dev.offprint.core.feed.Room;
import dev.offprint.core.feed.Source;
import dev.offprint.core.history.History;
import dev.offprint.core.store.DistributionStore;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The publishers of this process, each with its log reader and its chores. Safe for any thread. */
final class Sources implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Sources.class);
    private static final Duration LOOK_EVERY = Duration.ofSeconds(2);
    private static final int RESTS_WHEN_QUIET = 3;
    private static final Duration LONGEST_REST = Duration.ofSeconds(15);

    private final Registry registry;
    private final Premises premises;
    private final Quiet quiet;
    private final Charge charge;
    private final Map<String, Source> open = new ConcurrentHashMap<>();
    /** A source that was being opened as its duty was lost must be shed too, or the next tenure would find it ended. */
    private final Object opening = new Object();

    private final Map<String, Lifetime> chores = new HashMap<>();
    private volatile Configuration configuration;

    Sources(
            Configuration configuration,
            DistributionStore store,
            History history,
            Worker.Patience patience,
            Quiet quiet,
            Charge charge) {
        this.quiet = quiet;
        this.configuration = configuration;
        this.registry = Registry.in(store.catalog());
        this.charge = charge;
        Room room = new Room(store, () -> this.configuration.store(), this::cleanUp);
        premises = new Premises(
                store, configuration.data(), room, history, patience, change -> this.configuration.seal(change));
    }

    Source of(Server publisher) {
        // Work that began before a reload may still know the server as it was.
        Source known = open.get(publisher.name());
        if (known != null) {
            return known;
        }
        synchronized (opening) {
            return open.computeIfAbsent(publisher.name(), name -> {
                if (!holds(name)) {
                    throw ReplicationException.busy("publisher \"" + name + "\" is with another node");
                }
                return new Source(
                        configuration.servers().getOrDefault(name, publisher),
                        premises,
                        charge.tenure(Duty.publisher(name)));
            });
        }
    }

    boolean holds(String publisher) {
        return charge.holds(Duty.publisher(publisher));
    }

    Room room() {
        return premises.room();
    }

    /** The publishers whose log is read, those of left-over subscriptions included: theirs must be released as well. */
    List<Source> withLog() {
        Configuration now = configuration;
        Stream<String> subscribed = Stream.concat(
                        now.subscriptions().values().stream().map(Registration::of),
                        registry.subscriptions().all().values().stream())
                .filter(Registration::readsLog)
                .map(Registration::publisher);
        return Stream.concat(
                        subscribed,
                        now.tenant().stream()
                                .flatMap(tenant ->
                                        tenant.publishers(premises.store().catalog()).stream()))
                .distinct()
                .filter(this::holds)
                .flatMap(name -> now.findServer(name).stream())
                .filter(Engines::canPublish)
                .map(this::of)
                .toList();
    }

    /** Starts each log reader that has no schedule and, in a process that stays, each publisher's chores. */
    synchronized void start() {
        boolean stays = premises.patience() == Worker.Patience.FOR_EVER;
        List<Source> wanted = withLog();
        for (Source source : wanted) {
            if (!stays || configuration.reading(source.name()).equals(Schedule.CONTINUOUS)) {
                source.startReading();
            }
            if (stays) {
                chores.computeIfAbsent(source.name(), name -> beginChores(source));
            }
        }
        Set<String> names = wanted.stream().map(Source::name).collect(toSet());
        Set.copyOf(chores.keySet()).stream()
                .filter(name -> !names.contains(name))
                .forEach(this::endChores);
    }

    /** Stops each log reader with a schedule that has read all that was asked of it. */
    void rest() {
        open.values().stream()
                .filter(source -> !configuration.reading(source.name()).equals(Schedule.CONTINUOUS))
                .forEach(source -> source.reading().rest());
    }

    /** Deletes what every subscriber has had for a time, and returns how many changes that was. */
    long cleanUp(Duration retention) {
        return open.values().stream()
                .mapToLong(source -> source.cleanUp(Instant.now(), retention))
                .sum();
    }

    /** Closes the sources whose servers have changed. Their agents must have been stopped. */
    synchronized void reconfigure(Configuration next) {
        Configuration last = configuration;
        configuration = next;
        for (String name : Set.copyOf(open.keySet())) {
            if (!last.findServer(name).equals(next.findServer(name))) {
                endChores(name);
                requireNonNull(open.remove(name)).close();
            }
        }
    }

    /** Closes the sources that have gone to another node. Their agents must have been stopped. */
    synchronized void shed() {
        Set<String> names;
        synchronized (opening) {
            names = Set.copyOf(open.keySet());
        }
        for (String name : names) {
            if (!holds(name)) {
                endChores(name);
                try {
                    requireNonNull(open.remove(name)).close();
                } catch (ReplicationException e) {
                    LOG.debug("the store keeps a little more than it needs to", e);
                }
            }
        }
    }

    private Lifetime beginChores(Source source) {
        Lifetime upkeep = charge.tenure(Duty.publisher(source.name())).child();
        upkeep.onEnd(source.onChange(quiet::stir)::close);
        repeat("watch on " + source.name(), source::look, upkeep);
        repeat(
                "cleanup of " + source.name(),
                () -> {
                    StoreSettings settings = configuration.store();
                    if (settings.cleanup().equals(Schedule.CONTINUOUS)) {
                        source.cleanUp(Instant.now(), settings.retention());
                    } else {
                        source.noteDeliveries(Instant.now(), settings.retention());
                    }
                },
                upkeep);
        return upkeep;
    }

    private void endChores(String publisher) {
        Optional.ofNullable(chores.remove(publisher)).ifPresent(Lifetime::close);
    }

    private void repeat(String name, Runnable chore, Lifetime upkeep) {
        var unused = Threads.start(name, () -> {
            String last = null;
            Duration rest = LOOK_EVERY;
            BooleanSupplier due = quiet.each(RESTS_WHEN_QUIET);
            while (upkeep.sleep(rest)) {
                if (rest.equals(LOOK_EVERY) && !due.getAsBoolean()) {
                    continue;
                }
                try {
                    long start = System.nanoTime();
                    chore.run();
                    // With thousands of tables a look takes long, and must still burden the publisher little.
                    rest = Duration.ofNanos(Math.min(
                            Math.max(LOOK_EVERY.toNanos(), (System.nanoTime() - start) * 50), LONGEST_REST.toNanos()));
                    last = null;
                } catch (RuntimeException thrown) {
                    // The log reader reports a publisher that is down or has lost its log.
                    ReplicationException failure = ReplicationException.of(thrown);
                    if (failure.kind() == ReplicationException.Kind.STOP
                            && !failure.message().equals(last)
                            && !upkeep.hasEnded()) {
                        last = failure.message();
                        LOG.warn("{}: {}", name, last);
                    }
                }
            }
        });
    }

    @Override
    public synchronized void close() {
        chores.values().forEach(Lifetime::close);
        open.values().forEach(Source::close);
    }
}
