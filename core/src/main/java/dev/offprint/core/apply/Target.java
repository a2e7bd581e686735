package dev.offprint.core.apply;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Existing;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Share;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.engine.TableWriter;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Row;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.snapshot.ValueLimit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One article's table at the subscriber, with the changes that have been folded for it and not yet written. */
final class Target {
    private final Subscriber subscriber;
    private final Copy copy;
    private final Existing existing;
    private final ValueLimit limit;
    private @Nullable Encoding encoding;
    private @Nullable TableWriter writer;
    private @Nullable Fold fold;
    private boolean hasFolded;

    Target(Subscriber subscriber, Copy copy, Subscription subscription) {
        this.subscriber = subscriber;
        this.copy = copy;
        existing = subscription.existing();
        limit = new ValueLimit(subscription.snapshot().maxValueBytes());
    }

    Copy copy() {
        return copy;
    }

    ValueLimit limit() {
        return limit;
    }

    /** The writer for rows of an encoding. Rows of two encodings can't share a fold, since their keys differ. */
    TableWriter writerFor(Encoding wanted) {
        TableWriter current = writer;
        if (current == null || !wanted.equals(encoding)) {
            write();
            current = subscriber.writer(copy, wanted);
            boolean keepsRowIdentity = current.order() != TableWriter.Order.INVISIBLE;
            int[] key = copy.table().keyFields();
            fold = key.length == 0 ? new KeylessFold(keepsRowIdentity) : new KeyedFold(key, keepsRowIdentity);
            encoding = wanted;
            writer = current;
        }
        return current;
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
        // Asked now, since another agent may have begun to fill the same table.
        Holdings holdings = new Holdings(copy.agent(), subscriber);
        Optional<Share> share = copy.isAside()
                ? Optional.of(Share.ALL)
                : holdings.share(holdings.previous(copy.destination()).orElse(copy), existing)
                        .filter(ours -> holdings.rival(copy.destination(), ours).isEmpty());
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

    ReplicationException altered(String how) {
        return ReplicationException.stop(
                ("the schema of table %s changed on the publisher: %s. Schema changes aren't replicated,"
                                + " so run `offprint reinitialize %s` to copy its tables again")
                        .formatted(copy.table().name(), how, copy.subscription()));
    }
}
