package dev.offprint.core.journal;

import dev.offprint.core.Conflict;
import dev.offprint.core.Ids;
import dev.offprint.core.article.Cut;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the store remembers of one agent: its stops, the user's decisions about them, what it has passed over, and what its
 * subscriptions take of each table. Any process may read it.
 */
public final class Journal {
    /**
     * The transaction that the agent stopped at, and the error that it stopped with.
     *
     * @param command the number of the one at fault; null if that isn't certain
     */
    public record Failure(Position transaction, @Nullable Long command, String error) {}

    /**
     * A schema change that waits.
     *
     * @param transaction the one that holds it or, if a new snapshot found it, the agent's position
     */
    public record Pending(String subscription, Position transaction, List<String> statements) {
        public String message() {
            return "a schema change waits, since `ddl.mode` is on-demand. It would run:\n  %s\nRun `offprint ddl apply %s` to go on"
                    .formatted(String.join("\n  ", statements), subscription);
        }
    }

    /**
     * What a subscription takes of a table, so that the store can be browsed while the subscriber is down.
     *
     * @param cut null if it takes every row and column
     */
    public record Outline(
            String subscription,
            Name table,
            Name arrival,
            @Nullable Cut cut) {
        public static Outline of(String subscription, Cut cut) {
            return new Outline(subscription, cut.source().name(), cut.arrival(), cut.isPartial() ? cut : null);
        }
    }

    /**
     * A command that never reached the subscriber.
     *
     * @param conflict null if its transaction was skipped
     * @param judged false if the article's filter couldn't be applied to it
     */
    public record Omission(
            String subscription,
            long place,
            long command,
            Name table,
            @Nullable Conflict conflict,
            String sql,
            boolean judged,
            long micros) {}

    /** How much a subscription has been left without. */
    public record Tally(long skippedTransactions, long passedOverCommands) {
        static final Tally NONE = new Tally(0, 0);
    }

    record Outlines(String defaultSchema, List<Outline> list) {}

    record Page(List<Omission> list) {}

    /** The last command that was entered makes entering it again, after a crash, count for nothing. */
    record Totals(Map<String, Tally> tallies, String epoch, long place, long command, long pages) {
        static final Totals NONE = new Totals(Map.of(), "", 0, 0, 0);
    }

    private static final String ONE = "";

    private final Catalog catalog;
    private final Shelf<Failure> failure;
    private final Shelf<Failure> skipped;
    private final Shelf<Pending> pending;
    private final Shelf<Pending> approved;
    private final Shelf<Outlines> outlines;
    private final Shelf<Page> pages;
    private final Shelf<Totals> totals;

    public Journal(Catalog whole, String agent) {
        catalog = whole.under("journal/" + Ids.of(agent) + "/");
        failure = catalog.shelf("failure", Failure.class);
        skipped = catalog.shelf("skipped", Failure.class);
        pending = catalog.shelf("pending", Pending.class);
        approved = catalog.shelf("approved", Pending.class);
        outlines = catalog.shelf("outlines", Outlines.class);
        pages = catalog.shelf("page/", Page.class);
        totals = catalog.shelf("totals", Totals.class);
    }

    public void stoppedAt(Failure now) {
        failure.put(ONE, now);
    }

    public void waitsFor(Pending change) {
        pending.put(ONE, change);
    }

    /** The transaction that an agent with this error has stopped at. */
    public Optional<Failure> failure(@Nullable String error) {
        return failure.get(ONE).filter(last -> last.error().equals(error));
    }

    /** The schema change that an agent with this error waits at. */
    public Optional<Pending> pending(@Nullable String error) {
        return pending.get(ONE).filter(last -> last.message().equals(error));
    }

    /** The place of the last transaction that the agent stopped or waited at; 0 if there was none. */
    public long lastStop() {
        return Stream.concat(
                        failure.get(ONE).map(Failure::transaction).stream(),
                        pending.get(ONE).map(Pending::transaction).stream())
                .mapToLong(Position::place)
                .max()
                .orElse(0);
    }

    public void skip(Failure failed) {
        skipped.put(ONE, failed);
    }

    /** The place of the transaction to skip in a position's log; 0 if there is none. */
    public long skipped(Position log) {
        return skipped.get(ONE)
                .map(Failure::transaction)
                .filter(log::isInLogOf)
                .map(Position::place)
                .orElse(0L);
    }

    public void approve(Pending change) {
        approved.put(ONE, change);
    }

    /** The place in a position's log up to which the user has let schema changes go ahead. */
    public long approved(Position log) {
        return approved.get(ONE)
                .map(Pending::transaction)
                .filter(log::isInLogOf)
                .map(Position::place)
                .orElse(0L);
    }

    public boolean isApproved(Pending change) {
        return approved.get(ONE).equals(Optional.of(change));
    }

    public void outline(String defaultSchema, List<Outline> all) {
        outlines.put(ONE, new Outlines(defaultSchema, all));
    }

    /** For records that only one kind of agent has. They are deleted with the journal. */
    public <T> Shelf<T> shelf(String prefix, Class<T> type) {
        return catalog.shelf(prefix, type);
    }

    public String defaultSchema() {
        return outlines.get(ONE).map(Outlines::defaultSchema).orElse("");
    }

    public List<Outline> outlines() {
        return outlines.get(ONE).map(Outlines::list).orElse(List.of());
    }

    /** Enters omissions, which are in the log's order. It precedes the subscriber's commit, so that none is lost. */
    public void enter(String epoch, List<Omission> omissions) {
        Totals old = totals.get(ONE).orElse(Totals.NONE);
        List<Omission> fresh = omissions.stream()
                .filter(each -> !epoch.equals(old.epoch())
                        || each.place() > old.place()
                        || (each.place() == old.place() && each.command() > old.command()))
                .toList();
        if (fresh.isEmpty()) {
            return;
        }
        Map<String, Tally> tallies = new TreeMap<>(old.tallies());
        Set<String> counted = new HashSet<>();
        for (Omission each : fresh) {
            Tally tally = tallies.getOrDefault(each.subscription(), Tally.NONE);
            boolean skips = each.conflict() == null
                    && each.place() != old.place()
                    && counted.add(each.subscription() + each.place());
            tallies.put(
                    each.subscription(),
                    new Tally(
                            tally.skippedTransactions() + (skips ? 1 : 0),
                            tally.passedOverCommands() + (each.conflict() == null ? 0 : 1)));
        }
        Omission last = fresh.get(fresh.size() - 1);
        pages.put(Long.toString(old.pages()), new Page(fresh));
        totals.put(ONE, new Totals(tallies, epoch, last.place(), last.command(), old.pages() + 1));
    }

    public Tally tally(String subscription) {
        return totals.get(ONE).orElse(Totals.NONE).tallies().getOrDefault(subscription, Tally.NONE);
    }

    /** Oldest first, and read as they are asked for. */
    public Stream<Omission> omissions() {
        return LongStream.range(0, totals.get(ONE).orElse(Totals.NONE).pages())
                .boxed()
                .flatMap(page -> pages.get(Long.toString(page)).stream())
                .flatMap(page -> page.list().stream());
    }

    public void delete() {
        catalog.documents("").forEach(document -> catalog.remove(document.key()));
    }
}
