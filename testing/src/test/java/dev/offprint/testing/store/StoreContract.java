package dev.offprint.testing.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.Lifetime;
import dev.offprint.core.Threads;
import dev.offprint.core.model.Position;
import dev.offprint.core.store.Batch;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Home;
import dev.offprint.core.store.Ownership;
import dev.offprint.core.store.StoredLog;
import dev.offprint.core.store.embedded.EmbeddedHome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What every distribution store does. Its batches here are any bytes, which a store never reads. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
abstract class StoreContract {
    static final Position START = new Position("publisher", "epoch", 100);

    final Lifetime lifetime = new Lifetime();
    private final Random random = new Random(7);

    @TempDir
    Path folder;

    /** The same store each time within a test, and a new one for the next. */
    abstract Home home();

    /** Another way to it, which shares nothing in memory, as another process would have. */
    abstract Home elsewhere();

    /** Deletes the second of three small batches, and perhaps the first, behind the store's back. */
    abstract void loseSecondBatch() throws Exception;

    @AfterEach
    final void closeAll() {
        lifetime.close();
    }

    final DistributionStore open(Home home) {
        DistributionStore store = home.open();
        lifetime.onEnd(store::close);
        return store;
    }

    /** With no transactions it is a part. It has twice as many changes as bytes. */
    final Batch batch(int size, long place, int transactions) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        bytes[0] = 1;
        return new Batch(bytes, place, transactions, 2 * size, place * 1000);
    }

    final Batch append(StoredLog log, long place, int size) {
        Batch batch = batch(size, place, 1);
        log.append(batch, place + 1, place, "at " + place);
        return batch;
    }

    private static String brief(Batch batch, long place) {
        return place + " " + batch.transactions() + " " + batch.changes() + " " + Arrays.hashCode(batch.bytes());
    }

    static List<String> read(StoredLog log, long after) {
        List<String> all = new ArrayList<>();
        StoredLog.Cursor cursor = log.read(after);
        for (Optional<Batch> next = cursor.next(); next.isPresent(); next = cursor.next()) {
            all.add(brief(next.get(), next.get().place()));
        }
        return all;
    }

    @Test
    void aDocumentChangesOnlyFromTheVersionThatWasRead() {
        assertThat(home().exists()).isFalse();
        DistributionStore one = open(home());
        DistributionStore other = open(elsewhere());
        assertThat(home().exists()).isTrue();
        assertThat(other.id()).isEqualTo(one.id());
        assertThat(one.catalog().compareAndSet("a/x", 0, "first")).isTrue();
        assertThat(other.catalog().compareAndSet("a/x", 0, "rival")).isFalse();
        assertThat(other.catalog().compareAndSet("a/x", 1, "sécond")).isTrue();
        assertThat(one.catalog().compareAndSet("a/x", 1, "stale")).isFalse();
        one.catalog().compareAndSet("ab", 0, "elsewhere");
        one.catalog().compareAndSet("a/gone", 0, "soon");
        one.catalog().remove("a/gone");
        assertThat(one.catalog().compareAndSet("a/gone", 1, "late")).isFalse();
        other.catchUp();
        assertThat(other.catalog().under("a/").documents("")).containsExactly(new Catalog.Document("x", 2, "sécond"));

        Stream.of(one, other, one, other)
                .map(store -> Threads.start(
                        "counter",
                        () -> IntStream.range(0, 20)
                                .forEach(turn -> store.catalog()
                                        .shelf("count", Integer.class)
                                        .update("", old -> old.orElse(0) + 1))))
                .toList()
                .forEach(CompletableFuture::join);
        one.catchUp();
        assertThat(one.catalog().shelf("count", Integer.class).get("")).contains(80);
    }

    @Test
    void batchesOfAnySizeComeBackWholeAndInOrderFromAnyPlace() {
        StoredLog log = open(home()).log("pub");
        assertThat(log.extent()).isEmpty();
        log.start(START, "first");
        AtomicInteger advances = new AtomicInteger();
        lifetime.onEnd(log.onAdvance(advances::incrementAndGet)::close);
        NavigableMap<Long, List<String>> given = new TreeMap<>();
        for (long place = 110; place <= 600; place += 10) {
            List<String> batches = new ArrayList<>();
            if (place % 200 == 0) {
                log.appendPart(batch(1000, 0, 0));
                log.discardParts();
            }
            for (int part = 0; place % 150 == 0 && part < 2; part++) {
                Batch batch = batch(place == 300 && part == 1 ? 10 << 20 : 5000, 0, 0);
                log.appendPart(batch);
                batches.add(brief(batch, place));
                assertThat(read(log, place - 10)).as("before its last part").isEmpty();
            }
            batches.add(brief(append(log, place, 1 + random.nextInt(3000)), place));
            given.put(place, batches);
            log.advance(place + 5, place + 2, "idle");
        }
        Batch leftOver = batch(1000, 0, 0);
        log.appendPart(leftOver);
        assertThat(advances.get()).isGreaterThanOrEqualTo(100);

        DistributionStore other = open(elsewhere());
        assertThat(other.publishers()).containsExactly("pub");
        assertThat(other.usage().bytes()).isGreaterThan(10 << 20);
        for (StoredLog reader : List.of(log, other.log("pub"))) {
            assertThat(reader.extent()).contains(new StoredLog.Extent(100, START.at(605), 602, "idle"));
            for (long after : new long[] {595, 100, 295, 300, 447, 600, 700}) {
                SortedMap<Long, List<String>> rest = given.tailMap(after, false);
                assertThat(read(reader, after))
                        .as("after %d", after)
                        .isEqualTo(rest.values().stream().flatMap(List::stream).toList());
                assertThat(reader.backlog(after).transactions()).isEqualTo(rest.size());
            }
            assertThat(reader.backlog(575).oldestStoredMicros()).isEqualTo(580_000);
        }

        // As after a kill, the next writer passes over the parts that the last has left.
        StoredLog successor = other.log("pub");
        successor.discardParts();
        String last = brief(append(successor, 610, 10), 610);
        // It is named here to stay reachable, since a store may keep a batch for as long as something else does.
        assertThat(read(log, 600)).containsExactly(last).doesNotContain(brief(leftOver, 610));
    }

    @Test
    void trimmingKeepsAllAfterItsPlaceAndWhatIsGoneIsNeverPassedOver() {
        DistributionStore store = open(home());
        StoredLog log = store.log("pub");
        log.start(START, "");
        append(log, 110, 1 << 20);
        append(log, 120, 10);
        log.appendPart(batch(10, 0, 0));
        append(log, 130, 10);
        long before = store.usage().bytes();
        assertThat(log.trim(105)).isZero();
        assertThat(log.trim(125)).isEqualTo(2 * ((1 << 20) + 10));
        assertThat(store.usage().bytes()).isLessThan(before - 900_000);
        StoredLog other = open(elsewhere()).log("pub");
        assertThat(other.extent().orElseThrow().floor()).isEqualTo(120);
        assertThat(read(other, 120)).hasSize(2);
        assertThatThrownBy(() -> read(other, 110)).hasMessageContaining("lacks");

        log.appendPart(batch(10, 0, 0));
        assertThat(log.trim(135)).isEqualTo(40);
        append(log, 140, 10);
        assertThat(read(other, 130)).hasSize(2);

        log.delete();
        assertThat(other.extent()).isEmpty();
        log.start(new Position("publisher", "later", 10), "");
        append(log, 20, 10);
        assertThat(read(other, 10)).hasSize(1);
        assertThat(other.backlog(10).changes()).isEqualTo(20);
    }

    @Test
    void aBatchThatIsLostIsNoticed() throws Exception {
        StoredLog log = open(home()).log("pub");
        log.start(START, "");
        LongStream.of(110, 120, 130).forEach(place -> append(log, place, 10));
        loseSecondBatch();
        StoredLog other = open(elsewhere()).log("pub");
        assertThatThrownBy(() -> read(other, 110)).hasMessageContaining("lacks");
        assertThat(read(other, 120)).hasSize(1);
    }

    @Test
    void itHasOneOwnerAndItsBackupIsAStore() {
        String id;
        try (Ownership owner = home().own(lifetime).orElseThrow()) {
            assertThat(elsewhere().isOwned()).isTrue();
            assertThat(elsewhere().own(lifetime)).isEmpty();
            id = owner.store().id();
            StoredLog log = owner.store().log("pub");
            log.start(START, "");
            append(log, 110, 10);
            append(log, 120, 10);
            log.appendPart(batch(10, 0, 0));
            append(log, 130, 10);
            append(log, 140, 10);
            owner.store().catalog().compareAndSet("kept", 0, "yes");
            owner.store().backUp(folder.resolve("backup"), lifetime);
        }
        assertThat(home().isOwned()).isFalse();

        DistributionStore backup = open(new EmbeddedHome(folder.resolve("backup")));
        assertThat(backup.id()).isEqualTo(id);
        assertThat(backup.catalog().document("kept"))
                .map(Catalog.Document::body)
                .contains("yes");
        assertThat(backup.log("pub").extent()).contains(new StoredLog.Extent(100, START.at(141), 140, "at 140"));
        assertThat(backup.log("pub").backlog(100)).isEqualTo(new StoredLog.Backlog(4, 100, 110_000));
        assertThat(read(backup.log("pub"), 120))
                .map(brief -> brief.substring(0, 5))
                .containsExactly("130 0", "130 1", "140 1");
    }
}
