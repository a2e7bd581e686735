package dev.offprint.kafka.store;

import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.StoredFormat;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Shelf;
import dev.offprint.core.store.embedded.EmbeddedStore;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** One opening of a store on Kafka. */
final class KafkaStore implements DistributionStore {
    private static final int FORMAT = 1;
    private static final String IDENTITY = "store";

    /** It isn't whole while another store is being moved into it. */
    record Identity(int format, String id, boolean whole) {}

    private final Site.Use use;
    private final Site site;
    private final KafkaCatalog whole;
    private final Catalog catalog;
    private final Shelf<Identity> identity;
    private final Map<String, KafkaLog> logs = new ConcurrentHashMap<>();

    private KafkaStore(Site.Use use, Writ writ) {
        this.use = use;
        site = use.site();
        whole = new KafkaCatalog(site.catalog(), writ);
        catalog = whole.under(KafkaCatalog.PUBLIC);
        identity = site.unguarded().shelf(IDENTITY, Identity.class);
    }

    private static KafkaStore connect(KafkaHome home, Writ writ, Consumer<KafkaStore> check) {
        Site.Use use = Site.use(home);
        try {
            KafkaStore store = new KafkaStore(use, writ);
            store.catchUp();
            if (store.identity.get("").isEmpty()) {
                store.site.refuseUnlessKeeping(store.site.catalogTopic());
                store.site.group().createSeats();
            }
            store.identity
                    .get("")
                    .map(Identity::format)
                    .ifPresent(new StoredFormat("the store " + home, FORMAT)::refuseNewer);
            check.accept(store);
            return store;
        } catch (RuntimeException e) {
            use.close();
            throw e;
        }
    }

    static KafkaStore open(KafkaHome home, Writ writ) {
        return connect(home, writ, store -> {
            store.identity.update("", old -> old.orElseGet(store::fresh));
            if (!store.identity.get("").orElseThrow().whole()) {
                throw ReplicationException.busy("a store is being moved to " + home
                        + ". If that was interrupted, run `offprint store move` again");
            }
        });
    }

    private Identity fresh() {
        String place = Ids.of(site.cluster.id(), site.home.name());
        return new Identity(FORMAT, place.substring(0, HOME_LENGTH) + Ids.random(), true);
    }

    static KafkaStore reserve(KafkaHome home, String id) {
        return connect(
                home,
                Writ.ANYONES,
                store -> store.identity.update("", old -> {
                    old.ifPresent(found -> store.refuseToReplace(found, id));
                    return new Identity(FORMAT, id, false);
                }));
    }

    /** A command that only looked at the store has left it whole and empty. */
    private void refuseToReplace(Identity found, String id) {
        boolean same = found.id().equals(id);
        if (found.whole() && same) {
            throw ReplicationException.stop("the store has moved to " + site.home + " already");
        } else if (found.whole() ? !catalog.documents("").isEmpty() || site.home.isOwned() : !same) {
            throw ReplicationException.stop(site.home + " holds another store; name one that is new");
        }
    }

    static void receive(KafkaHome home, String id, Consumer<DistributionStore> filling) {
        try (KafkaStore store = reserve(home, id)) {
            store.publishers().forEach(name -> store.log(name).delete());
            filling.accept(store);
            store.identity.put("", new Identity(FORMAT, id, true));
        }
    }

    Site site() {
        return site;
    }

    /** Whether its writes would count. */
    boolean isInForce() {
        return whole.isInForce();
    }

    /** The catalog, for a write that needs no term. */
    Catalog unguarded() {
        return site.unguarded().under(KafkaCatalog.PUBLIC);
    }

    @Override
    public String id() {
        return identity.get("").orElseThrow().id();
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public Catalog catalog() {
        return catalog;
    }

    @Override
    public void catchUp() {
        site.catalog().catchUp();
    }

    /** Its bytes are those of one replica's batches, and its disk is the brokers' fullest. */
    @Override
    public Usage usage() {
        Disks.Fullest disk = site.disks.fullest();
        return new Usage(
                publishers().stream().mapToLong(name -> log(name).bytes()).sum(), disk.free(), disk.size());
    }

    @Override
    public void backUp(Path folder, Lifetime lifetime) {
        try (DistributionStore current = site.home.open()) {
            EmbeddedStore.copyOf(current, folder, lifetime);
        }
    }

    @Override
    public List<String> publishers() {
        return LogIndex.topicsIn(whole).names();
    }

    @Override
    public KafkaLog log(String publisher) {
        return logs.computeIfAbsent(publisher, name -> new KafkaLog(site, site.index(name), whole));
    }

    @Override
    public void close() {
        logs.values().forEach(KafkaLog::putDown);
        use.close();
    }
}
