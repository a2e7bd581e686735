package dev.offprint.core.feed;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Table;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.StoredLog;
import java.io.Reader;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The feed of an agent that runs on another node than its publisher's log reader. It reads the store and moves the agent's
 * pin. All else takes the publisher's capture, which only that node has, and so ends the loan.
 */
public final class LentFeed implements Feed, AutoCloseable {
    private final String name;
    private final DistributionStore store;
    private final Catalog catalog;
    private final StoredLog log;
    private final Retention retention;
    private final Claims claims;
    private final Publisher publisher;
    private final Lifetime loan;
    private final KnownInventory inventory;

    /** It ends the lifetime when the agent must go back. */
    public LentFeed(Server server, DistributionStore store, Lifetime loan) {
        this.name = server.name();
        this.store = store;
        this.loan = loan;
        catalog = StoredFeed.catalogOf(store, name);
        log = store.log(name);
        retention = new Retention(log, catalog);
        claims = new Claims(new Unchanging(catalog, this::goBack));
        publisher = Engines.publisher(server, loan);
        inventory = new KnownInventory(publisher);
    }

    /** A catalog in which a write that would change something fails. */
    private record Unchanging(Catalog whole, Supplier<ReplicationException> refusal) implements Catalog {
        @Override
        public Optional<Document> document(String key) {
            return whole.document(key);
        }

        @Override
        public List<Document> documents(String prefix) {
            return whole.documents(prefix);
        }

        @Override
        public boolean compareAndSet(String key, long version, String body) {
            throw refusal.get();
        }

        @Override
        public void remove(String key) {
            throw refusal.get();
        }
    }

    private ReplicationException goBack() {
        loan.close();
        return ReplicationException.busy("its agent goes back to the node of publisher \"" + name + "\"");
    }

    /** Writes how far the agent has come, for the node that cleans the log up. */
    public void save() {
        retention.save();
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
    public void look() {
        throw goBack();
    }

    @Override
    public long mark() {
        throw goBack();
    }

    /** It is asked for once, since the lender calls the agent back when its own changes. */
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
        if (mayOrder) {
            throw goBack();
        }
    }

    @Override
    public SnapshotReader snapshot(String agent, SnapshotReader.Order order, Lifetime lifetime) {
        throw goBack();
    }

    @Override
    public void narrowSnapshots(String agent, long place) {
        throw goBack();
    }

    @Override
    public void releaseSnapshots(String agent) {
        // It had none when it was lent, and takes none here.
    }

    @Override
    public Snapshot view(Collection<Name> tables, Lifetime lifetime) {
        throw goBack();
    }

    @Override
    public Optional<String> gapAfter(Position position) {
        if (StoredFeed.gapAfter(name, log, position).isPresent()) {
            throw goBack();
        }
        return Optional.empty();
    }

    /** A store that nodes share has no {@link Horizons}. */
    @Override
    public Optional<String> gapFor(String agent, Position position) {
        return gapAfter(position);
    }

    @Override
    public void forgetPosition(String agent) {
        // Nothing is held against it.
    }

    @Override
    public boolean covers(Name table, long since) {
        return claims.since(table) <= since;
    }

    @Override
    public void widen(Collection<Demand> demands) {
        // It did so before it was lent, and an edit calls it back.
    }

    @Override
    public Reader read(long after) {
        return StoredFeed.read(store, name, after);
    }

    @Override
    public Reader follow(long after) {
        return read(after);
    }

    @Override
    public boolean isBehind() {
        return false;
    }

    @Override
    public long head() {
        return log.extent().map(extent -> extent.head().place()).orElse(0L);
    }

    @Override
    public void need(long place) {
        // An agent is lent only if its log is read all the time.
    }

    @Override
    public void checkAlive() {
        if (StoredFeed.troubleIn(catalog)
                .get("")
                .filter(trouble -> !trouble.kind().mayPass())
                .isPresent()) {
            throw goBack();
        }
    }

    @Override
    public void acknowledge(String agent, long place) {
        retention.move(agent, place);
    }

    @Override
    public Lifetime.Registration onChange(Runnable listener) {
        return log.onAdvance(listener);
    }

    @Override
    public void close() {
        publisher.close();
    }
}
