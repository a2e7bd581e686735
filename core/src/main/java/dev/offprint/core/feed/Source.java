package dev.offprint.core.feed;

import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Table;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Layouts;
import dev.offprint.core.store.StoredLog;
import java.io.Reader;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/**
 * One publisher as the distributor holds it: its capture, its log reader and its stored log. It is the feed of every
 * agent in this process that serves the publisher.
 *
 * <p>The hand-over from snapshot to log has one order, and each step prevents a gap. The capture is widened first, or
 * a change after the snapshot wouldn't be logged. The store is pinned next, or cleanup could take such a change before
 * the agent asks for it. Only then is the snapshot taken, which waits out the transactions that began before the
 * widening and so logged too little.
 */
public final class Source implements Feed, AutoCloseable {
    private static final long SECONDS_FOR_SET_UP = 10;
    private static final String SNAPSHOT_PIN = "/snapshot";

    private final String name;
    private final String storeId;
    private final Publisher publisher;
    private final Capture capture;
    private final StoredLog log;
    private final Layouts layouts;
    private final Parsed parsed = new Parsed();
    private final Retention retention;
    private final Claims claims;
    private final Horizons horizons;
    private final Rounds rounds;
    private final LogReading reading;

    private final Lifetime lifetime;
    private final ReentrantLock setUp = new ReentrantLock();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final KnownInventory inventory;

    public Source(Server server, Premises premises, Lifetime parent) {
        DistributionStore store = premises.store();
        this.name = server.name();
        this.storeId = store.id();
        this.lifetime = parent.child();
        Catalog catalog = StoredFeed.catalogOf(store, name);
        publisher = Engines.publisher(server, lifetime);
        inventory = new KnownInventory(publisher);
        capture = publisher.capture(storeId, catalog.under("notes/"));
        log = store.log(name);
        layouts = new Layouts(store.catalog());
        retention = new Retention(log, catalog);
        claims = new Claims(catalog);
        horizons = new Horizons(
                catalog,
                () -> retention.pins().stream()
                        .map(pin -> pin.replace(SNAPSHOT_PIN, ""))
                        .toList());
        if (store.isShared()) {
            // Agents elsewhere go on while this process starts.
            horizons.clear();
        }
        rounds = new Rounds(capture, place -> log.presentExtent().head().at(place), premises.folder(), lifetime);
        reading = new LogReading(name, publisher, capture, layouts, claims, horizons, premises, this::announce);
        lifetime.onEnd(log.onAdvance(this::announce)::close);
    }

    public Publisher publisher() {
        return publisher;
    }

    public Capture capture() {
        return capture;
    }

    public boolean isCaptured() {
        return log.extent().isPresent();
    }

    /** Starts the log reader, if there is a log to read and it isn't being read. */
    public void startReading() {
        if (isCaptured()) {
            reading.start(lifetime);
        }
    }

    /** Its log reader, for whoever gives that a schedule. */
    public LogReading reading() {
        return reading;
    }

    @Override
    public void need(long place) {
        if (head() < place && reading.need(place)) {
            startReading();
        }
    }

    /** Fails as a lost log unless there is none yet, or the publisher can go on with the one in the store. */
    public void verify() {
        if (isCaptured()) {
            reading.verify();
        }
    }

    /** For when the publisher may just have got tables. */
    public void forgetInventory() {
        inventory.forget();
    }

    /** Whether the publisher has changes or articles that no distributor has seen. For use while none runs. */
    public boolean hasNews(Subscription subscription) {
        Set<Name> claimed = claims.tables();
        return !inventory().resolve(subscription).articles().stream()
                        .allMatch(article -> claimed.contains(article.table()))
                || capture.hasUnreadChanges(reading.bookmark());
    }

    @Override
    public void look() {
        if (isCaptured()) {
            verify();
            capture.watch();
        }
        Optional<Inventory> before = inventory.peek();
        if (!before.equals(Optional.of(inventory.ask()))) {
            announce();
        }
    }

    @Override
    public long mark() {
        publisher.refresh();
        look();
        return isCaptured() ? capture.mark() : 0;
    }

    /** Completes when the store has all up to the place, or the log reader has failed. */
    public CompletableFuture<Void> stored(long place) {
        return StoredFeed.reaching(this, place, lifetime);
    }

    /** Deletes what every subscriber has had for a time, and returns how many changes that was. */
    public long cleanUp(Instant now, Duration time) {
        return isCaptured() ? retention.cleanUp(now, time) : 0;
    }

    /** The half of a cleanup that deletes nothing. */
    public void noteDeliveries(Instant now, Duration time) {
        retention.noteDeliveries(now, time);
    }

    /** The place after which the store keeps transactions for an agent, if it keeps any. */
    public Optional<Long> keptAfter(String agent) {
        return Stream.concat(retention.pin(agent).stream(), retention.pin(agent + SNAPSHOT_PIN).stream())
                .min(Long::compare);
    }

    /** If the log was lost, forgets it, so that the next snapshot starts a new one. */
    public void forgetLostLog() {
        if (isCaptured() && reading.isLost()) {
            reading.stop();
            claims.disown();
            capture.stop();
            forgetLog();
        }
    }

    private void forgetLog() {
        reading.forget();
        log.delete();
        claims.restart();
        retention.clear();
    }

    /** Stops keeping transactions for an agent. */
    public void forgetAgent(String agent) {
        retention.remove(agent);
        releaseSnapshots(agent);
        forgetPosition(agent);
    }

    /**
     * Stops capturing what only this subscription needed, apart from the tables that it keeps. After the last table,
     * removes everything from the publisher.
     */
    public void unclaim(String subscription, Set<Name> kept) {
        try (Lifetime waiting = lifetime.child()) {
            waiting.endAfter(Duration.ofSeconds(SECONDS_FOR_SET_UP));
            waiting.lock(setUp);
        } catch (ReplicationException e) {
            throw ReplicationException.stop(
                    "publisher \"" + name
                            + "\" is being set up for another subscription, which waits for older transactions there to end",
                    e);
        }
        try {
            Set<Name> left = claims.disown(subscription, kept::contains);
            if (left.isEmpty()) {
                reading.stop();
                capture.remove(storeId);
            } else {
                capture.narrow(left);
            }
            dropClaim(subscription, kept);
        } finally {
            setUp.unlock();
        }
    }

    /** The store's half of {@link #unclaim}, for a publisher that is gone. */
    public void forgetClaim(String subscription, Set<Name> kept) {
        claims.disown(subscription, kept::contains);
        dropClaim(subscription, kept);
    }

    private void dropClaim(String subscription, Set<Name> kept) {
        claims.keep(subscription, kept::contains);
        if (claims.tables().isEmpty()) {
            reading.stop();
            forgetLog();
        }
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String identity() {
        return publisher.identity();
    }

    @Override
    public String instance() {
        return publisher.instance();
    }

    @Override
    public boolean covers(Name table, long since) {
        return claims.since(table) <= since;
    }

    @Override
    public void widen(Collection<Demand> demands) {
        lifetime.lock(setUp);
        try {
            Finding.refuseProblems(capture.check(demands));
            capture.widen(demands);
        } finally {
            setUp.unlock();
        }
    }

    @Override
    public Inventory inventory() {
        return inventory.get();
    }

    @Override
    public Optional<Inventory> knownInventory() {
        return inventory.peek();
    }

    @Override
    public List<Table> describe(Collection<Name> tables) {
        return publisher.describe(tables);
    }

    @Override
    public void claim(String subscription, Collection<Demand> demands) {
        claims.put(subscription, demands, head());
    }

    @Override
    public void expect(String agent, boolean mayOrder) {
        rounds.expect(agent, mayOrder);
    }

    @Override
    public SnapshotReader snapshot(String agent, SnapshotReader.Order order, Lifetime attempt) {
        try (Lifetime.Registration ignored = reading.keepAwake()) {
            return handOver(agent, order, attempt);
        }
    }

    /** The steps of a hand-over that precede its snapshot. */
    public void prepare(String agent, Collection<Demand> demands, Lifetime attempt) {
        attempt.lock(setUp);
        try {
            if (isCaptured()) {
                reading.verifyToGoOn();
            }
            widen(demands);
            if (!isCaptured()) {
                horizons.clear();
                Capture.Bookmark start = capture.start(attempt);
                log.start(new Position(publisher.identity(), Ids.random(), start.place()), start.text());
            }
            retention.pinHead(agent + SNAPSHOT_PIN);
            startReading();
        } finally {
            setUp.unlock();
        }
    }

    private SnapshotReader handOver(String agent, SnapshotReader.Order order, Lifetime attempt) {
        prepare(agent, order.demands(), attempt);
        PublisherSql sql = new PublisherSql(publisher, order.settings(), attempt);
        sql.beforeSnapshot();
        return rounds.join(agent, order, sql, attempt);
    }

    @Override
    public Snapshot view(Collection<Name> tables, Lifetime viewing) {
        verify();
        try (Lifetime.Registration ignored = reading.keepAwake()) {
            startReading();
            return capture.snapshot(tables, viewing);
        }
    }

    @Override
    public void narrowSnapshots(String agent, long place) {
        retention.save();
        retention.move(agent + SNAPSHOT_PIN, place);
    }

    @Override
    public void releaseSnapshots(String agent) {
        retention.remove(agent + SNAPSHOT_PIN);
    }

    @Override
    public Optional<String> gapAfter(Position position) {
        return StoredFeed.gapAfter(name, log, position);
    }

    @Override
    public Optional<String> gapFor(String agent, Position position) {
        return gapAfter(position)
                .or(() -> isAhead(agent, position.place())
                        ? Optional.of(
                                ("its subscriber is at %s, which it can't have reached through this store: the store is older than the one"
                                                + " last used, and publisher \"%s\" may have been restored with it")
                                        .formatted(Position.format(position.place()), name))
                        : Optional.empty());
    }

    @Override
    public void forgetPosition(String agent) {
        horizons.forget(agent);
    }

    /** Whether an agent's subscriber has had what this store never gave out. Up to the head, the publisher needn't be asked. */
    public boolean isAhead(String agent, long place) {
        if (place > head() && !horizons.isDrawn()) {
            reading.verifyToGoOn();
        }
        return horizons.isBeyond(agent, place);
    }

    @Override
    public Reader read(long after) {
        return new StoredReader(log, layouts, parsed, null, after);
    }

    @Override
    public Reader follow(long after) {
        return new StoredReader(log, layouts, parsed, reading.lead(), after);
    }

    @Override
    public boolean isBehind() {
        return reading.lead().isBehind();
    }

    @Override
    public long head() {
        return log.extent().map(extent -> extent.head().place()).orElse(0L);
    }

    @Override
    public void checkAlive() {
        reading.checkAlive();
    }

    @Override
    public void acknowledge(String agent, long place) {
        retention.move(agent, place);
    }

    @Override
    public Lifetime.Registration onChange(Runnable listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    private void announce() {
        listeners.forEach(Runnable::run);
    }

    @Override
    public void close() {
        reading.stop();
        retention.save();
        publisher.close();
        lifetime.close();
    }
}
