package dev.offprint.kafka.store;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Position;
import dev.offprint.core.store.Batch;
import dev.offprint.core.store.StoredLog;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A publisher's log as one opening of the store has it. */
final class KafkaLog implements StoredLog {
    private final Site site;
    private final LogIndex index;
    private final LogWriter writer;
    private final boolean asksEachTime;

    KafkaLog(Site site, LogIndex index, KafkaCatalog catalog) {
        this.site = site;
        this.index = index;
        writer = new LogWriter(site, index, catalog);
        // Whoever compares another process's head with the publisher's must not see an old one.
        asksEachTime = catalog.writ().equals(Writ.ANYONES);
    }

    /** Fences the last writer, and learns all that it wrote. */
    void takeOver() {
        if (index.attach()) {
            discardParts();
        }
    }

    /** Lets go of the producer. */
    void putDown() {
        writer.putDown();
    }

    @Override
    public void catchUp() {
        index.catchUp();
    }

    long bytes() {
        IndexEntry now = index.latest().entry();
        return now.stored().bytes() - now.trimmed().bytes() + writer.bytesInParts();
    }

    @Override
    public Optional<Extent> extent() {
        if (asksEachTime) {
            index.catchUp();
        }
        return Optional.ofNullable(index.latest().entry().extent());
    }

    @Override
    public void start(Position position, String bookmark) {
        writer.start(new Extent(position.place(), position, 0, bookmark));
    }

    @Override
    public void append(Batch batch, long head, long lastCommit, String bookmark) {
        writer.append(batch, head, lastCommit, bookmark);
    }

    @Override
    public void appendPart(Batch part) {
        writer.appendPart(part);
    }

    @Override
    public void discardParts() {
        writer.discardParts();
    }

    @Override
    public void advance(long head, long lastCommit, String bookmark) {
        writer.advance(head, lastCommit, bookmark);
    }

    @Override
    public long trim(long through) {
        return index.attach() ? writer.trim(through) : 0;
    }

    @Override
    public void delete() {
        if (index.attach()) {
            writer.delete();
        }
    }

    @Override
    public Lifetime.Registration onAdvance(Runnable listener) {
        return index.onAdvance(listener);
    }

    @Override
    public Backlog backlog(long after) {
        IndexEntry.At now = index.latest();
        long place = Math.max(after, now.entry().floor());
        try {
            if (place < now.span().place()) {
                IndexEntry.Span first = index.holding(place, now).span();
                return new Backlog(
                        now.entry().stored().transactions() - first.before().transactions(),
                        now.entry().stored().changes() - first.before().changes(),
                        first.storedMicros());
            }
        } catch (ReplicationException e) {
            // It was trimmed meanwhile, or there is a gap, of which its reader tells.
            if (e.isTransient()) {
                throw e;
            }
        }
        return new Backlog(0, 0, 0);
    }

    @Override
    public StoredLog.Cursor read(long after) {
        return new SpanCursor(after, extent().map(log -> log.head().epoch()).orElse(""));
    }

    private final class SpanCursor implements StoredLog.Cursor {
        private String epoch;
        private long after;
        private IndexEntry.@Nullable Span span;
        private int part;
        private long offset;

        SpanCursor(long after, String epoch) {
            this.after = after;
            this.epoch = epoch;
        }

        @Override
        public Optional<Batch> next() {
            IndexEntry.Span current = span;
            if (current == null) {
                IndexEntry.At now = index.latest();
                if (after >= now.span().place()) {
                    return Optional.empty();
                } else if (!epoch.isEmpty() && !epoch.equals(now.entry().epoch())) {
                    throw index.lacks(after);
                }
                epoch = now.entry().epoch();
                current = index.holding(after, now).span();
                site.catalog().await(current.catalog());
                part = 0;
                offset = current.offset();
            }
            BatchCache.Kept kept = take(current);
            Batch batch = kept.batch();
            offset = kept.next();
            span = ++part < current.parts() ? current : null;
            after = span == null ? current.place() : after;
            return Optional.of(batch.at(current.place()));
        }

        private BatchCache.Kept take(IndexEntry.Span of) {
            BatchCache.Key key = new BatchCache.Key(index.batches.topic(), of.offset(), of.storedMicros(), part);
            return site.cache.get(key).orElseGet(() -> {
                // Agents that keep up all want the same batch, which the first fetches for them.
                synchronized (index.batchFetcher) {
                    BatchCache.Kept kept = site.cache.get(key).orElseGet(() -> fetch(of));
                    site.cache.put(key, kept);
                    return kept;
                }
            });
        }

        private BatchCache.Kept fetch(IndexEntry.Span of) {
            ByteBuffer bytes = null;
            for (long next = offset; ; ) {
                ConsumerRecord<byte[], byte[]> record =
                        index.batchFetcher.from(next).get(0);
                int at = bytes == null ? 0 : bytes.position();
                boolean first = part == 0 && at == 0;
                Piece piece = Piece.of(record.key())
                        .filter(found -> found.after() == of.after() && found.part() == part && found.at() == at)
                        .filter(found -> !first || record.offset() == of.offset())
                        .filter(found -> found.among() <= found.size()
                                && record.value() != null
                                && record.value().length <= found.among() - at)
                        .orElseThrow(() -> index.lacks(of.after()));
                bytes = (bytes == null ? ByteBuffer.allocate(piece.among()) : bytes).put(record.value());
                next = record.offset() + 1;
                if (!bytes.hasRemaining()) {
                    return new BatchCache.Kept(
                            piece.unpack(bytes.array(), of.place()).orElseThrow(() -> index.lacks(of.after())), next);
                }
            }
        }
    }
}
