package dev.offprint.core.store.embedded;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Position;
import dev.offprint.core.store.Batch;
import dev.offprint.core.store.Packed;
import dev.offprint.core.store.StoredLog;
import java.lang.ref.WeakReference;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A publisher's log as rows of the table {@code batch}.
 *
 * <p>Rows form a chain: each is keyed by {@code after}, the place of the last commit before it, and the row that ends
 * in a commit holds that commit's {@code place}, which is the next row's {@code after}. The parts of a large
 * transaction share one {@code after}, and only the last has a place. So a transaction is visible exactly when its
 * last row is, and a missing row breaks the chain instead of going unnoticed. The log's {@code tail} is the end of
 * the chain.
 */
final class EmbeddedLog implements StoredLog {
    private static final int MOST_REMEMBERED = 64;
    private static final int TRIMMED_AT_ONCE = 200;

    private static final int PAGES_MOVED_AT_ONCE = 128;
    private static final String INSERT = """
            insert into batch select name, tail, ?, ?, transactions, changes, ?, ?, ?, ?, ?, ? from log where name = ?""";
    private static final String END_OF_GROUP =
            "select place from batch where log = ? and after = ? order by part desc limit 1";

    private record Slot(long after, int part) {}

    private final String name;
    private final Database reader;
    private final Database writer;
    private final LeadFile lead;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final Packer packer = new Packer();
    /** The newest batches, which an agent that keeps up takes without reading the file. They hold no memory back. */
    private final Map<Slot, WeakReference<Batch>> newest = new LinkedHashMap<>();

    /** Remembered only once their last part is stored, since until then another writer may put others in their place. */
    private final List<WeakReference<Batch>> parts = new ArrayList<>();

    private long changesInParts;

    EmbeddedLog(String name, Database reader, Database writer, LeadFile lead) {
        this.lead = lead;
        this.name = name;
        this.reader = reader;
        this.writer = writer;
    }

    @Override
    public Optional<Extent> extent() {
        return reader.first(
                "select floor, publisher, epoch, head, last_commit, bookmark from log where name = ?",
                row -> new Extent(
                        row.getLong(1),
                        new Position(row.getString(2), row.getString(3), row.getLong(4)),
                        row.getLong(5),
                        row.getString(6)),
                name);
    }

    @Override
    public void start(Position position, String bookmark) {
        delete();
        writer.update(
                "insert into log values (?1, ?2, ?3, ?4, ?4, 0, ?4, 0, 0, ?5)",
                name,
                position.publisher(),
                position.epoch(),
                position.place(),
                bookmark);
    }

    @Override
    public void append(Batch batch, long head, long lastCommit, String bookmark) {
        Packed packed = packer.pack(batch);
        long after = tail();
        writer.transaction(() -> {
            insert(batch, packed, batch.place());
            writer.update(
                    "update log set head = ?, last_commit = ?, bookmark = ?, tail = ?, transactions = transactions + ?, changes = changes + ? where name = ?",
                    head,
                    lastCommit,
                    bookmark,
                    batch.place(),
                    batch.transactions(),
                    changesInParts + batch.changes(),
                    name);
        });
        parts.add(new WeakReference<>(batch));
        for (int part = 0; part < parts.size(); part++) {
            remember(new Slot(after, part), parts.get(part));
        }
        parts.clear();
        changesInParts = 0;
        listeners.forEach(Runnable::run);
    }

    @Override
    public void appendPart(Batch part) {
        Packed packed = packer.pack(part);
        writer.lightly(() -> insert(part, packed, null));
        parts.add(new WeakReference<>(part));
        changesInParts += part.changes();
    }

    private synchronized void remember(Slot slot, WeakReference<Batch> batch) {
        newest.put(slot, batch);
        if (newest.size() > MOST_REMEMBERED) {
            newest.remove(newest.keySet().iterator().next());
        }
    }

    private synchronized Optional<Batch> remembered(Slot slot) {
        return Optional.ofNullable(newest.get(slot)).map(WeakReference::get);
    }

    private synchronized void forget() {
        newest.clear();
    }

    private void insert(Batch batch, Packed packed, @Nullable Long place) {
        writer.update(
                INSERT,
                parts.size(),
                place,
                batch.transactions(),
                batch.changes(),
                batch.storedMicros(),
                packed.size(),
                packed.checksum(),
                packed.data(),
                name);
    }

    @Override
    public void discardParts() {
        if (writer.update("delete from batch where log = ? and after = ?", name, tail()) > 0) {
            shrink();
        }
        forget();
        parts.clear();
        changesInParts = 0;
    }

    @Override
    public void advance(long head, long lastCommit, String bookmark) {
        writer.update(
                "update log set head = ?, last_commit = ?, bookmark = ? where name = ?",
                head,
                lastCommit,
                bookmark,
                name);
        listeners.forEach(Runnable::run);
    }

    @Override
    public boolean noteLead(Position commit) {
        return lead.write(commit);
    }

    @Override
    public long lead(Position head) {
        return lead.read(head);
    }

    void close() {
        lead.close();
    }

    @Override
    public Lifetime.Registration onAdvance(Runnable listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    @Override
    public Cursor read(long after) {
        return new ChainCursor(groupAfter(after));
    }

    /** The {@code after} of the rows that hold the first transaction past a place, or the tail if there is none. */
    private long groupAfter(long place) {
        long tail = tail();
        return place >= tail
                ? tail
                : reader.first(
                                "select after from batch where log = ? and after <= ? order by after desc limit 1",
                                row -> row.getLong(1),
                                name,
                                place)
                        .orElse(place);
    }

    private long tail() {
        return reader.number("select tail from log where name = ?", name);
    }

    @Override
    public Backlog backlog(long after) {
        return reader.first(
                        """
                        select log.transactions - transactions_before, log.changes - changes_before, stored
                        from log join batch on log = name where name = ? and after >= ? and after < tail
                        order by after, part limit 1""",
                        row -> new Backlog(row.getLong(1), row.getLong(2), row.getLong(3)),
                        name,
                        groupAfter(after))
                .orElse(new Backlog(0, 0, 0));
    }

    @Override
    public long trim(long through) {
        long floor = groupAfter(through);
        long changes = reader.number("select sum(changes) from batch where log = ? and after < ?", name, floor);
        writer.update("update log set floor = ?1 where name = ?2 and floor < ?1", floor, name);
        deleteBefore(floor);
        return changes;
    }

    @Override
    public void delete() {
        writer.update("delete from log where name = ?", name);
        forget();
        deleteBefore(Long.MAX_VALUE);
    }

    /** Deletes a little at a time, so that the log reader never waits long for the file. */
    private void deleteBefore(long after) {
        String some =
                "delete from batch where rowid in (select rowid from batch where log = ? and after < ? order by after, part limit ?)";
        boolean deleted = false;
        while (writer.update(some, name, after, TRIMMED_AT_ONCE) > 0) {
            deleted = true;
        }
        if (deleted) {
            shrink();
        }
    }

    /** In small steps, since each page that moves goes through the write-ahead log, and the disk may be nearly full. */
    private void shrink() {
        for (long free = writer.number("pragma freelist_count"); free > 0; free -= PAGES_MOVED_AT_ONCE) {
            writer.script("pragma incremental_vacuum(" + PAGES_MOVED_AT_ONCE + ")");
        }
        // The file shrinks only at a checkpoint.
        writer.script("pragma wal_checkpoint(truncate)");
    }

    private final class ChainCursor implements Cursor {
        private long after;
        private int part;
        private long end;

        ChainCursor(long after) {
            this.after = after;
        }

        @Override
        public Optional<Batch> next() {
            Optional<Batch> whole = remembered(new Slot(after, part)).filter(batch -> batch.transactions() > 0);
            if (whole.isPresent()) {
                after = whole.get().place();
                part = 0;
                return whole;
            }
            if (part == 0) {
                if (after >= tail()) {
                    return Optional.empty();
                }
                end = reader.number(END_OF_GROUP, name, after);
            }
            Batch batch = remembered(new Slot(after, part))
                    .map(known -> known.at(end))
                    .or(() -> reader.first(
                            "select size, checksum, data, transactions, changes, stored from batch where log = ? and after = ? and part = ?",
                            this::unpack,
                            name,
                            after,
                            part))
                    .filter(found -> end != 0)
                    .orElseThrow(() -> damaged("lacks"));
            if (batch.transactions() == 0) {
                part++;
            } else {
                after = end;
                part = 0;
            }
            return Optional.of(batch);
        }

        private Batch unpack(ResultSet row) throws SQLException {
            byte[] bytes = new Packed(row.getInt(1), row.getLong(2), row.getBytes(3))
                    .unpack()
                    .orElseThrow(() -> damaged("has a damaged record of"));
            return new Batch(bytes, end, row.getInt(4), row.getInt(5), row.getLong(6));
        }

        private ReplicationException damaged(String fault) {
            return ReplicationException.stop(
                    "the store %s the transactions of publisher \"%s\" after %s. Run `offprint reinitialize` to copy the tables again"
                            .formatted(fault, name, Position.format(after)));
        }
    }
}
