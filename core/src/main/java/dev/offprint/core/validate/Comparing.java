package dev.offprint.core.validate;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.Standstill;
import dev.offprint.core.article.Cut;
import dev.offprint.core.article.Selection;
import dev.offprint.core.config.Existing;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.HeldRow;
import dev.offprint.core.engine.Inspection;
import dev.offprint.core.engine.Share;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.snapshot.ValueLimit;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Compares copies with the publisher's snapshot, in the subscriber's open transaction. After a failure, neither is of any use.
 *
 * @param holdings as that transaction has them
 * @param folder where rows wait that don't fit in memory
 */
record Comparing(Standstill standstill, Subscriber subscriber, Holdings holdings, Path folder, Lifetime lifetime) {
    static final String GONE = "it is gone from the publisher, and its copy keeps its last rows";

    enum Purpose {
        REPORT,
        MEND,
        /** Mend in the place of transactions that the agent will never apply. */
        CATCH_UP
    }

    boolean isAbsent(Copy copy) {
        return subscriber.destinations().state(copy.destination()) == Destinations.State.ABSENT;
    }

    /** Whether the rows that the publisher lacks can be told from the subscriber's own, and from another subscription's. */
    boolean knowsShare(Copy copy, Subscription subscription) {
        return holdings.share(copy, subscription.existing())
                .filter(share -> holdings.rival(copy.destination(), share).isEmpty())
                .isPresent();
    }

    /**
     * Tells of the differences that there were, whether or not it has mended them.
     *
     * @param wary for a second try: a server may fail to sum up rows that it can give, and the subscriber may have unique indexes of its own
     */
    TableVerdict run(Copy copy, Subscription subscription, Purpose purpose, boolean wary) {
        Cut cut = copy.cut();
        Table whole = standstill.table(copy.table().name()).orElse(null);
        if (whole == null) {
            return TableVerdict.of(cut.arrival(), TableVerdict.State.PASSED_OVER, GONE);
        }
        Optional<String> lack = lack(copy);
        if (lack.isPresent() && purpose != Purpose.REPORT) {
            throw ReplicationException.stop(lack.get() + ". Add it there, and repair again");
        } else if (lack.isPresent()) {
            return TableVerdict.of(cut.arrival(), TableVerdict.State.DIFFERS, lack.get());
        }
        Snapshot snapshot = requireNonNull(standstill.snapshot());
        Table table = cut.needed(whole);
        Encoding encoding = snapshot.encoding(table);
        Selection selection = new Selection(new Layout(table.name(), encoding, table.fields(), List.of()), cut);
        if (selection.mismatch() != null) {
            String why = "its copy isn't altered yet as the publisher's table is: " + selection.mismatch();
            throw standstill.stop() == null && !subscription.isRefresh()
                    ? ReplicationException.busy(why)
                    : ReplicationException.stop(why);
        }
        Inspection inspection =
                subscriber.inspect(copy, new Share(cut.subscribersFilter().orElse(null)), encoding);
        try (Lifetime reading = lifetime.child();
                SortedRows published = new SortedRows(copy.table(), folder);
                SortedRows held = new SortedRows(copy.table(), folder);
                Mending mending = purpose == Purpose.REPORT
                        ? null
                        : new Mending(
                                subscriber,
                                copy,
                                encoding,
                                inspection,
                                new ValueLimit(subscription.snapshot().maxValueBytes()),
                                wary,
                                folder)) {
            Fetching fetching = new Fetching(snapshot, table, cut, selection, inspection, reading);
            Fetching.Outcome fetched = snapshot.readsAgain(table)
                    ? fetching.differing(published, held, !wary)
                    : fetching.all(published, held);
            Sorting sorting = new Sorting(
                    new Tally(copy.table(), inspection),
                    mending,
                    knowsShare(copy, subscription),
                    copy.shared()
                            || subscription.existing() == Existing.KEEP
                            || !holdings.foreign(copy.destination()).isEmpty());
            Matching.run(published, held, sorting, lifetime);
            if (purpose == Purpose.CATCH_UP && sorting.strangers > 0) {
                throw ReplicationException.stop(
                        "it has %d rows that the publisher lacks, and no filter tells whether they are its own or are yet to be deleted. Mend the row that stopped it yourself, or run `offprint skip %s`"
                                .formatted(sorting.strangers, subscription.name()));
            }
            if (mending != null) {
                mending.write();
            }
            TableVerdict.Counts counts = sorting.tally.counts();
            return new TableVerdict(
                    cut.arrival().toString(),
                    counts.total() == 0 ? TableVerdict.State.EQUAL : TableVerdict.State.DIFFERS,
                    fetched.rows(),
                    published.count() + held.count(),
                    fetched.onServers(),
                    counts,
                    sorting.tally.shown(),
                    sorting.strangers == 0
                            ? null
                            : "rows that the publisher lacks are taken for the subscriber's own, since no filter tells them apart: "
                                    + sorting.strangers);
        }
    }

    private Optional<String> lack(Copy copy) {
        if (isAbsent(copy)) {
            return Optional.of("the subscriber lacks the table");
        }
        List<String> absent = subscriber.absentColumns(copy);
        return absent.isEmpty()
                ? Optional.empty()
                : Optional.of("the subscriber lacks the column " + String.join(", and the column ", absent));
    }

    /** Keeps the rows that aren't the article's from being counted or touched. */
    private static final class Sorting implements Matching.Sink {
        private final Tally tally;
        private final @Nullable Mending mending;
        private final List<Matching.Sink> sinks;
        private final boolean knowsShare;
        private final boolean shared;
        private long strangers;

        Sorting(Tally tally, @Nullable Mending mending, boolean knowsShare, boolean shared) {
            this.tally = tally;
            this.mending = mending;
            this.sinks = mending == null ? List.of(tally) : List.of(tally, mending);
            this.knowsShare = knowsShare;
            this.shared = shared;
        }

        @Override
        public void missing(Row row) {
            sinks.forEach(sink -> sink.missing(row));
        }

        @Override
        public void extra(HeldRow row, boolean ambiguous) {
            if (row.inShare() && knowsShare) {
                sinks.forEach(sink -> sink.extra(row, ambiguous));
            } else if (row.inShare()) {
                strangers++;
            }
        }

        @Override
        public void changed(Row row, HeldRow held) {
            if (mending != null && shared && !held.inShare()) {
                throw ReplicationException.stop(
                        "row %s at the subscriber has the key of a published row, but is outside the article's filter and may be its own. Delete it or give it another key, and repair again"
                                .formatted(tally.key(held.image())));
            }
            sinks.forEach(sink -> sink.changed(row, held));
        }
    }
}
