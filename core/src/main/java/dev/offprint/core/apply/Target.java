package dev.offprint.core.apply;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.Conflict;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Referrers;
import dev.offprint.core.engine.Share;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.engine.TableWriter;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Row;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.snapshot.ValueLimit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One article's table at the subscriber, with the changes that have been folded for it and not yet written. */
final class Target {
    private final Subscriber subscriber;
    private final Copy copy;
    private final Subscription subscription;
    private final ValueLimit limit;
    private final int[] nullableKey;
    private @Nullable Encoding encoding;
    private @Nullable TableWriter writer;
    private @Nullable Fold fold;
    private boolean hasFolded;
    private final Map<String, Spellings> spellings = new HashMap<>();
    private Optional<Referrers> referrers = Optional.empty();
    private long referrersFound;

    Target(Subscriber subscriber, Copy copy, Subscription subscription) {
        this.subscriber = subscriber;
        this.copy = copy;
        this.subscription = subscription;
        nullableKey = copy.table().key().stream()
                .filter(name -> copy.cut().sourceOf(name).nullable())
                .mapToInt(copy.table().fieldNames()::indexOf)
                .toArray();
        limit = new ValueLimit(subscription.snapshot().maxValueBytes());
    }

    Copy copy() {
        return copy;
    }

    /** The same table after a schema change. */
    Target of(Copy altered) {
        return new Target(subscriber, altered, subscription);
    }

    Set<Conflict> passOver() {
        return subscription.passOver();
    }

    /** Looks at a row that is about to arrive. */
    void admit(Encoding rowEncoding, Row row) {
        limit.check(copy.table(), rowEncoding, row);
        if (nullableKey.length > 0
                && IntStream.of(nullableKey).anyMatch(field -> row.size(row.fields()[field]) == Row.NULL)) {
            throw new Recopy(List.of(copy), "its primary key has got a NULL, and no longer tells its rows apart");
        }
        if (!spellings.isEmpty()) {
            List<Field> fields = copy.table().fields();
            for (int i = 0, place = row.first(); i < fields.size(); i++, place = row.next(place)) {
                if (row.size(place) >= 0 && spellings.containsKey(fields.get(i).name())) {
                    observe(
                            fields.get(i).name(),
                            Engines.decoder(rowEncoding, fields.get(i).type())
                                    .decode(row, place)
                                    .text());
                }
            }
        }
    }

    void observe(String column, String text) {
        Optional.ofNullable(spellings.get(column)).ifPresent(known -> known.observe(text));
    }

    Spellings spellings(String column, Supplier<Spellings> reading) {
        return spellings.computeIfAbsent(column, unknown -> reading.get());
    }

    /** Empty if nothing tells the article's rows from others in the table. */
    Optional<Referrers> referrers() {
        if (referrers.isEmpty() || System.nanoTime() - referrersFound > Following.REVIEW_EVERY.toNanos()) {
            referrers = share().map(share -> subscriber.referrers(copy));
            referrersFound = System.nanoTime();
        }
        return referrers;
    }

    /** Asked anew, since another agent may have begun to fill the same table. */
    private Optional<Share> share() {
        Holdings holdings = new Holdings(copy.agent(), subscriber);
        return copy.isAside()
                ? Optional.of(Share.ALL)
                : holdings.share(holdings.previous(copy.destination()).orElse(copy), subscription.existing())
                        .filter(ours -> holdings.rival(copy.destination(), ours).isEmpty());
    }

    /** What was read of the table may be undone with the transaction. */
    void rolledBack() {
        spellings.clear();
    }

    /** The writer for rows of an encoding. Rows of two encodings can't share a fold, since their keys differ. */
    @SuppressWarnings("ReferenceEquality") // It is asked for each change.
    TableWriter writerFor(Encoding wanted) {
        TableWriter current = writer;
        if (current == null || (wanted != encoding && !wanted.equals(encoding))) {
            write();
            current = subscriber.writer(copy, wanted);
            boolean keepsRowIdentity = current.order() != TableWriter.Order.INVISIBLE;
            int[] key = copy.table().keyFields();
            fold = key.length == 0 ? new KeylessFold(keepsRowIdentity) : new KeyedFold(key, keepsRowIdentity);
            writer = current;
        }
        encoding = wanted;
        return current;
    }

    boolean hasWriter() {
        return writer != null;
    }

    int foldedKeys() {
        return fold == null ? 0 : fold.size();
    }

    boolean hasFolded() {
        return hasFolded;
    }

    /** Takes an insert, which has no old row, a delete, which has no new one, or an update. */
    boolean fold(@Nullable Row before, @Nullable Row after) {
        Fold into = requireNonNull(fold);
        hasFolded = true;
        if (before == null) {
            return into.insert(requireNonNull(after));
        }
        return after == null ? into.delete(before) : into.update(before, after);
    }

    /** Writes one change as it is, after those that were folded. */
    void write(@Nullable Row before, @Nullable Row after) {
        write();
        TableWriter to = requireNonNull(writer);
        if (before == null) {
            to.insert(requireNonNull(after));
        } else if (after == null) {
            to.delete(before);
        } else {
            to.update(before, after);
        }
    }

    void write() {
        if (hasFolded) {
            hasFolded = false;
            requireNonNull(fold).writeTo(requireNonNull(writer));
        }
    }

    void truncate() {
        Optional<Share> share = share();
        forget();
        subscriber.clear(
                copy,
                share.orElseThrow(() -> ReplicationException.stop(
                        ("table %s was truncated, but its copy may hold rows of its own (`existing: keep`) or of another subscription, and no filter on its columns tells them apart."
                                        + " If all may go, set `existing: truncate` on subscription \"%s\"; otherwise delete its rows yourself, set `sync: none` and run `offprint reinitialize %2$s`")
                                .formatted(copy.table().name(), copy.subscription()))));
    }

    void forget() {
        if (hasFolded) {
            hasFolded = false;
            requireNonNull(fold).clear();
        }
    }
}
