package dev.offprint.core.feed;

import static dev.offprint.core.Fixtures.START;
import static dev.offprint.core.Fixtures.layout;
import static dev.offprint.core.Fixtures.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.model.Alteration;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Fill;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Transaction;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Layouts;
import dev.offprint.core.store.StoredLog;
import dev.offprint.core.store.embedded.EmbeddedStore;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The log reader, the store and its reader together, on a real file. */
class StoredLogTest {
    private static final int ROWS_OF_SEVERAL_PARTS = 150_000;

    @TempDir
    Path folder;

    private DistributionStore store;
    private StoredLog log;
    private final Parsed parsed = new Parsed();
    private Lead lead;
    private LogReader reader;

    @BeforeEach
    void open() {
        store = EmbeddedStore.open(folder);
        store.log("pub").start(START, "");
        reopen(START.place());
    }

    @AfterEach
    void close() {
        store.close();
    }

    /** As after a kill: what wasn't stored is gone, and the publisher starts where it was last released. */
    private void reopen(long released) {
        store.close();
        store = EmbeddedStore.open(folder);
        log = store.log("pub");
        lead = new Lead(() -> {});
        reader = new LogReader("pub", log, lead, new Layouts(store.catalog()), change -> change, batch -> {}, () -> {});
        reader.start(new Capture.Bounds("slot", released, Long.MAX_VALUE), () -> "");
    }

    private List<Change> give(String table, int rows) {
        Layout layout = layout(table);
        List<Change> changes = IntStream.range(0, rows)
                .<Change>mapToObj(id -> new Change.Insert(layout, row(id, rows)))
                .toList();
        changes.forEach(reader::change);
        return changes;
    }

    private void commit(long place, int rows) {
        give("t", rows);
        reader.commit(place, 0);
        reader.idle();
    }

    private Map<Long, List<Change>> read(long after) {
        Map<Long, List<Change>> transactions = new LinkedHashMap<>();
        Feed.Reader stored = new StoredReader(log, new Layouts(store.catalog()), parsed, null, after);
        for (Transaction next = stored.peek(); next != null; stored.advance(), next = stored.peek()) {
            transactions
                    .computeIfAbsent(next.place(), place -> new ArrayList<>())
                    .addAll(next.changes());
        }
        return transactions;
    }

    private void damage(String statement) throws SQLException {
        try (Connection file = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("store.db"));
                Statement sql = file.createStatement()) {
            assertThat(sql.executeUpdate(statement)).isEqualTo(1);
        }
        reopen(log.extent().orElseThrow().head().place());
    }

    @Test
    void transactionsOfEveryKindAndSizeComeBackInOrderFromAnyPlace() {
        Random random = new Random(5);
        NavigableMap<Long, List<Change>> given = new TreeMap<>();
        for (long place = 110; place < 1000; place += 10) {
            List<Change> changes = new ArrayList<>(
                    give("t" + random.nextInt(3), random.nextInt(30) == 0 ? ROWS_OF_SEVERAL_PARTS : random.nextInt(4)));
            if (random.nextInt(4) == 0) {
                reader.idle();
            }
            List<Change> others = List.of(
                    new Change.Update(layout("u"), null, row(1, Row.UNCHANGED)),
                    new Change.Update(layout("t0"), row(1, Row.NULL), row(2, 3)),
                    new Change.Delete(layout("v"), row(2, Row.NULL)),
                    new Change.Truncate(new Name("s", "t")),
                    new Change.Altered(new Alteration(
                            new Table("postgresql", Name.of("t"), List.of(), List.of(), List.of()),
                            new Alteration.ByName(Set.of("a"), Map.of("b", "a")),
                            Map.of("c", Fill.of(new Encoding("postgresql", "text"), new byte[] {1})),
                            Set.of("b"))),
                    new Change.Dropped(Name.of("t"), null),
                    new Change.Dropped(Name.of("t"), new Name("s", "u")));
            others.subList(0, random.nextInt(others.size() + 1)).forEach(change -> {
                reader.change(change);
                changes.add(change);
            });
            reader.commit(place, 0);
            if (!changes.isEmpty()) {
                given.put(place, changes);
            }
        }
        reader.idle();
        reopen(reader.durable());
        for (long after : new long[] {100, 555, 560, 990}) {
            assertThat(read(after).equals(given.tailMap(after, false)))
                    .as("after %d", after)
                    .isTrue();
        }
        assertThat(log.backlog(100).transactions()).isEqualTo(given.size());
    }

    @Test
    void nothingIsVisibleOrReleasedBeforeItsCommitIsStored() {
        commit(110, 1);
        give("t", ROWS_OF_SEVERAL_PARTS);
        reader.idle();
        assertThat(reader.durable()).isEqualTo(110);
        assertThat(read(100)).containsOnlyKeys(110L);

        reopen(110);
        commit(120, 2);
        assertThat(read(110).get(120L)).hasSize(2);
        assertThat(log.backlog(100).changes()).isEqualTo(3);
    }

    @Test
    void readersThatGoAlongTogetherShareTheirTransactionsAndNotTheirPlace() {
        give("t", 1);
        reader.commit(110, 0);
        commit(120, 2);
        Feed.Reader first = new StoredReader(log, new Layouts(store.catalog()), parsed, null, 100);
        Feed.Reader second = new StoredReader(log, new Layouts(store.catalog()), parsed, null, 110);

        assertThat(first.peek().place()).isEqualTo(110);
        assertThat(second.peek().place()).isEqualTo(120);
        first.advance();
        assertThat(first.peek()).isSameAs(second.peek());
    }

    @Test
    void workOnALogThatWasDeletedMeanwhileMayBeTriedAgain() {
        Retention retention = new Retention(log, store.catalog());
        log.delete();

        assertThatThrownBy(() -> retention.pinHead("agent"))
                .isInstanceOfSatisfying(
                        ReplicationException.class,
                        failure -> assertThat(failure.isTransient()).isTrue());
    }

    @Test
    void repeatsAreDropped() {
        commit(110, 1);
        commit(120, ROWS_OF_SEVERAL_PARTS);
        reopen(100);
        commit(110, 1);
        assertThat(reader.durable()).isEqualTo(100);
        commit(120, ROWS_OF_SEVERAL_PARTS);
        commit(130, 2);
        assertThat(read(100).values()).map(List::size).containsExactly(1, ROWS_OF_SEVERAL_PARTS, 2);
    }

    @Test
    void anotherHistoryUnderTheSamePlacesIsRefused() {
        commit(110, 1);
        reopen(100);
        commit(105, 1);
        assertThatThrownBy(() -> commit(115, 1)).hasMessageContaining("restored");
        assertThatThrownBy(() -> reopen(111)).hasMessageContaining("re-created");
    }

    @Test
    void aDamagedRecordIsCaught() throws SQLException {
        commit(110, 1);
        commit(120, 1);
        damage("update batch set data = cast(data || x'00' as blob), size = size + 1 where after = 100");
        assertThatThrownBy(() -> read(100)).hasMessageContaining("damaged");
    }

    @Test
    void aMissingRecordIsNeverPassedOver() throws SQLException {
        commit(110, 1);
        commit(120, 1);
        commit(130, 1);
        damage("delete from batch where after = 110");
        assertThatThrownBy(() -> read(100)).hasMessageContaining("lacks");
    }

    @Test
    void aTransactionStaysUntilAllHaveItAndForTheRetentionAfter() {
        Instant noon = Instant.parse("2026-01-01T12:00:00Z");
        Retention retention = new Retention(log, store.catalog());
        retention.pinHead("fast");
        retention.pinHead("slow");
        commit(110, ROWS_OF_SEVERAL_PARTS);
        commit(120, 1);
        retention.move("fast", 120);
        retention.cleanUp(noon.minus(Duration.ofDays(9)), Duration.ofHours(1));
        retention.move("slow", 110);
        retention.cleanUp(noon, Duration.ofHours(1));
        retention.cleanUp(noon.plus(Duration.ofMinutes(59)), Duration.ofHours(1));
        assertThat(read(100)).containsOnlyKeys(110L, 120L);

        retention.cleanUp(noon.plus(Duration.ofMinutes(60)), Duration.ofHours(1));

        assertThat(log.extent().orElseThrow().floor()).isEqualTo(110);
        assertThat(read(110)).containsOnlyKeys(120L);
        assertThatThrownBy(() -> read(100)).hasMessageContaining("lacks");
        assertThat(folder.resolve("store.db").toFile().length()).isLessThan(300_000);
    }

    /** Each commit is offered, and the store takes none until the next {@code idle}. */
    private void offer(long place) {
        give("t", 1);
        reader.commit(place, 0);
        reader.lull();
    }

    @Test
    void aReaderThatFollowsGetsEachCommitOnceWhetherOrNotItIsStored() {
        Random random = new Random(7);
        List<Long> given = new ArrayList<>();
        List<Long> taken = new ArrayList<>();
        Feed.Reader follower = new StoredReader(log, new Layouts(store.catalog()), parsed, lead, 100);
        boolean led = false;
        for (long place = 110; place < 4000; place += 10) {
            given.add(place);
            if (random.nextInt(10) == 0) {
                commit(place, 1 + random.nextInt(3));
            } else {
                offer(place);
            }
            assertThat(reader.durable())
                    .isEqualTo(log.extent().orElseThrow().head().place());
            if (random.nextInt(3) > 0 || place == 3990) {
                for (Transaction next = follower.peek(); next != null; follower.advance(), next = follower.peek()) {
                    taken.add(next.place());
                }
                assertThat(taken).isEqualTo(given);
                led |= reader.durable() < place;
            }
        }
        assertThat(led).isTrue();
        reader.close();
        assertThat(read(100).keySet()).containsExactlyElementsOf(given);
    }

    @Test
    void whatAReaderHadAheadOfTheStoreMayBeCleanedUp() {
        commit(110, 1);
        Feed.Reader ahead = new StoredReader(log, new Layouts(store.catalog()), parsed, lead, 120);
        Feed.Reader behind = new StoredReader(log, new Layouts(store.catalog()), parsed, lead, 110);
        commit(120, 1);
        commit(130, 1);
        log.trim(120);
        // It forgets the batches that it has in memory.
        log.discardParts();
        assertThat(ahead.peek().place()).isEqualTo(130);
        assertThatThrownBy(behind::peek).hasMessageContaining("lacks");
    }

    @Test
    void aCommitThatLedTheStoreMustComeAgainAfterAKill() {
        commit(110, 1);
        log.noteLead(START.at(130));
        reopen(110);
        commit(120, 1);
        assertThatThrownBy(() -> commit(135, 1)).hasMessageContaining("restored");
        reopen(120);
        assertThatThrownBy(() -> reader.progress(130)).hasMessageContaining("restored");
        assertThatThrownBy(() -> reader.start(new Capture.Bounds("slot", 120, 125), () -> ""))
                .hasMessageContaining("restored");
        reopen(120);
        commit(130, 1);
        offer(140);
        assertThat(log.lead(START)).isEqualTo(140);
        assertThat(log.lead(new Position(START.publisher(), "another epoch", 0)))
                .isZero();
    }

    @Test
    void aChangeThatIsNotToARowIsStoredBeforeAnyAgentHasIt() {
        commit(110, 1);
        reader.change(new Change.Truncate(Name.of("t")));
        offer(120);
        assertThat(reader.durable()).isEqualTo(120);
        assertThat(log.lead(START)).isZero();
    }

    @Test
    void largeBatchesThatHardlyShrinkComeBackFromTheFile() {
        Random random = new Random(3);
        List<Change> changes = IntStream.range(0, 3 * ROWS_OF_SEVERAL_PARTS)
                .<Change>mapToObj(
                        id -> new Change.Insert(layout("t"), row(random.nextInt(1 << 30), random.nextInt(1 << 30))))
                .toList();
        changes.forEach(reader::change);
        reader.commit(110, 0);
        assertThat(read(100).get(110L).equals(changes)).isTrue();
        reopen(110);
        assertThat(read(100).get(110L).equals(changes)).isTrue();
    }
}
