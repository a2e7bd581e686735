package dev.offprint.service;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.offprint.core.Conflict;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.apply.CommandText;
import dev.offprint.core.article.Sightings;
import dev.offprint.core.config.ArticlePattern;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.distributor.Registry;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.feed.StoredFeed;
import dev.offprint.core.journal.Journal;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Transaction;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.StoredLog;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists a subscription's stored transactions, or the commands that it has left out. It asks no server. */
public final class Browse {
    private static final String VEILED =
            "-- a change that the article's filter can't judge; an owner of the publisher can see it";
    private static final int MOST_SEARCHED = 500_000;
    private static final int MOST_FOUND_CHARACTERS = 2_000_000;

    /**
     * What to list.
     *
     * @param tables none means all
     * @param from the first place; null is what is pending
     * @param limit the most commands
     * @param longestValue in characters
     * @param ownsPublisher whether the reader may see a row that the filter can't judge, which may be from outside it
     */
    public record Query(
            String subscription,
            List<String> tables,
            @Nullable Long from,
            long to,
            int limit,
            boolean leftOut,
            int longestValue,
            boolean ownsPublisher,
            @Nullable Search search) {}

    /**
     * Asks for each command's values too, and for a bounded stretch of the store.
     *
     * @param text what one of them must hold; empty for any command
     * @param after how many commands of the first transaction to pass
     */
    public record Search(String text, long after) {}

    /** Where a search goes on. */
    public record Next(String from, long after) {}

    /** With {@code more}, the limit has cut it short. */
    public record Listing(
            List<Entry> transactions,
            boolean more,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Next next) {}

    /** A transaction, with when it committed or when its commands were left out. */
    public record Entry(String sequence, @Nullable String time, State state, List<Command> commands) {}

    /** One that was passed over has a reason. */
    public record Command(
            long number,
            String table,
            String sql,
            @Nullable String reason,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            List<CommandText.Cell> values) {}

    public enum State {
        PENDING,
        FAILED,
        DELIVERED,
        SKIPPED,
        /** Apart from the commands that are listed. */
        PASSED_OVER;

        @JsonValue
        public String word() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    private final Query query;
    private final List<Entry> entries = new ArrayList<>();
    private final Sightings sightings = new Sightings();
    private int commands;
    private long characters;
    private boolean more;
    private @Nullable Next rest;

    private Browse(Query query) {
        this.query = query;
    }

    public static Listing of(Configuration configuration, Query query) {
        Subscription subscription = configuration.subscription(query.subscription());
        Browse browse = new Browse(query);
        if (configuration.home().exists()) {
            try (DistributionStore store = configuration.home().open()) {
                Journal journal = new Journal(store.catalog(), subscription.agent());
                Map<Name, List<Journal.Outline>> outlines = browse.outlines(journal);
                if (query.leftOut()) {
                    browse.leftOut(journal, outlines.keySet());
                } else {
                    browse.stored(store, subscription, journal, outlines);
                }
            }
        }
        return new Listing(browse.entries, browse.more, browse.rest);
    }

    /** The names under which a subscription's tables arrive. */
    public static List<String> articles(Catalog catalog, Subscription subscription) {
        return new Journal(catalog, subscription.agent())
                .outlines().stream()
                        .filter(outline -> outline.subscription().equals(subscription.name()))
                        .map(outline -> outline.arrival().toString())
                        .sorted()
                        .toList();
    }

    private Map<Name, List<Journal.Outline>> outlines(Journal journal) {
        List<Journal.Outline> all = journal.outlines().stream()
                .filter(outline -> outline.subscription().equals(query.subscription()))
                .toList();
        Set<Journal.Outline> chosen = new HashSet<>(query.tables().isEmpty() ? all : List.of());
        for (String table : query.tables()) {
            List<Journal.Outline> named = new Inventory(journal.defaultSchema(), List.of())
                    .named(new ArticlePattern(table), all, Journal.Outline::arrival, Journal.Outline::table);
            if (named.isEmpty()) {
                throw ReplicationException.usage("subscription \"%s\" has no table \"%s\"; it has %s"
                        .formatted(
                                query.subscription(),
                                table,
                                all.stream().map(Journal.Outline::arrival).toList()));
            }
            chosen.addAll(named);
        }
        return chosen.stream().collect(groupingBy(Journal.Outline::table));
    }

    private void leftOut(Journal journal, Set<Name> tables) {
        long from = requireNonNullElse(query.from(), 0L);
        journal.omissions()
                .filter(each -> each.subscription().equals(query.subscription())
                        && each.place() >= from
                        && each.place() <= query.to())
                .filter(each -> query.tables().isEmpty() || tables.contains(each.table()))
                .limit(query.limit() + 1L)
                .forEach(each -> {
                    Conflict conflict = each.conflict();
                    add(
                            each.place(),
                            each.micros(),
                            conflict == null ? State.SKIPPED : State.PASSED_OVER,
                            List.of(new Command(
                                    each.command(),
                                    each.table().toString(),
                                    each.judged() || query.ownsPublisher() ? each.sql() : VEILED,
                                    conflict == null ? null : conflict.word(),
                                    null)));
                });
    }

    private void stored(
            DistributionStore store,
            Subscription subscription,
            Journal journal,
            Map<Name, List<Journal.Outline>> outlines) {
        String publisher = subscription.publisher().name();
        StoredLog.Extent extent = store.log(publisher).extent().orElse(null);
        if (extent == null) {
            return;
        }
        AgentStatus agent =
                Registry.in(store.catalog()).agents().get(subscription.agent()).orElse(AgentStatus.NEW);
        long failed = journal.failure(agent.error())
                .map(failure -> failure.transaction().place())
                .orElse(0L);
        long delivered = failed > 0 ? failed - 1 : agent.place();
        Long from = query.from();
        Feed.Reader reader =
                StoredFeed.read(store, publisher, Math.max(extent.floor(), from == null ? delivered : from - 1));
        Search search = query.search();
        long number = 0;
        long searched = 0;
        for (Transaction next = reader.peek();
                next != null && next.place() <= query.to() && !more;
                next = reader.peek()) {
            State state =
                    next.place() == failed ? State.FAILED : next.place() <= delivered ? State.DELIVERED : State.PENDING;
            for (Change change : next.changes()) {
                number++;
                if (more || (search != null && from != null && next.place() == from && number <= search.after())) {
                    continue;
                }
                add(next.place(), next.committedMicros(), state, commands(number, change, outlines));
                if (search != null && (more || ++searched == MOST_SEARCHED)) {
                    rest = new Next(Position.format(next.place()), more ? number - 1 : number);
                    more = true;
                }
            }
            number = next.complete() ? 0 : number;
            reader.advance();
        }
    }

    /** Articles that get the same of a change share a command, which has the columns of them all. */
    private List<Command> commands(long number, Change change, Map<Name, List<Journal.Outline>> outlines) {
        Map<Sightings.Sighting, List<Journal.Outline>> takers = new LinkedHashMap<>();
        (change instanceof Change.Cascade cascade ? cascade.reached() : List.of(change.table()))
                .stream()
                        .flatMap(table -> outlines.getOrDefault(table, List.of()).stream())
                        .forEach(outline -> sightings
                                .of(change, outline.cut())
                                .ifPresent(seen -> takers.computeIfAbsent(seen, key -> new ArrayList<>())
                                        .add(outline)));
        return takers.entrySet().stream()
                .flatMap(each -> command(number, each.getKey(), each.getValue()).stream())
                .toList();
    }

    /** Empty if it isn't what is searched for. */
    private Optional<Command> command(long number, Sightings.Sighting seen, List<Journal.Outline> takers) {
        CommandText text = new CommandText(
                takers.stream().anyMatch(each -> each.cut() == null)
                        ? List.of()
                        : takers.stream()
                                .flatMap(each -> Stream.ofNullable(each.cut()))
                                .toList(),
                query.longestValue());
        boolean shown = seen.judged() || query.ownsPublisher();
        Search search = query.search();
        Change.OfRow row = shown && search != null && seen.change() instanceof Change.OfRow ofRow ? ofRow : null;
        if (search != null && !search.text().isEmpty() && (row == null || !text.mentions(row, search.text()))) {
            return Optional.empty();
        }
        return Optional.of(new Command(
                number,
                seen.change().table().toString(),
                shown ? text.of(seen.change()) : VEILED,
                null,
                row == null ? null : text.cells(row)));
    }

    /** The commands of one change, which count as one. */
    private void add(long place, long micros, State state, List<Command> ofChange) {
        if (ofChange.isEmpty()) {
            return;
        }
        more = ++commands > query.limit() || (query.search() != null && characters > MOST_FOUND_CHARACTERS);
        if (more) {
            return;
        }
        for (Command command : ofChange) {
            characters +=
                    command.sql().length() + String.valueOf(command.values()).length();
        }
        String sequence = Position.format(place);
        if (entries.isEmpty() || !entries.get(entries.size() - 1).sequence().equals(sequence)) {
            entries.add(new Entry(
                    sequence,
                    micros == 0
                            ? null
                            : Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString(),
                    state,
                    new ArrayList<>()));
        }
        entries.get(entries.size() - 1).commands().addAll(ofChange);
    }
}
