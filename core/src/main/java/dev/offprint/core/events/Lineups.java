package dev.offprint.core.events;

import dev.offprint.core.Ids;
import dev.offprint.core.Json;
import dev.offprint.core.journal.Journal;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.store.Shelf;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The lineups of one agent, and the user's request that it start again. Any process may use it. */
public final class Lineups {
    /** With no articles, all of them, whatever became of the log. */
    public record Request(String token, List<Name> articles) {
        boolean covers(Name arrival) {
            return articles.isEmpty() || articles.contains(arrival);
        }
    }

    private final Shelf<Lineup> lineups;
    private final Shelf<Request> request;

    public Lineups(Journal journal) {
        lineups = journal.shelf("lineup/", Lineup.class);
        request = journal.shelf("again", Request.class);
    }

    public Optional<Lineup> get(String id) {
        return lineups.get(id);
    }

    /** A sink that is restored from a backup needs an older one, for as long as the log that follows it can be read. */
    String put(Lineup lineup, String inUse, Position from, Predicate<Position> readable) {
        String id = "%s-%016x-%s".formatted(from.epoch(), from.place(), Ids.of(Json.write(lineup)));
        lineups.put(id, lineup);
        List<String> known = lineups.names();
        long superseded = known.stream()
                .filter(each -> each.startsWith(from.epoch()))
                .mapToLong(Lineups::place)
                .filter(place -> !readable.test(from.at(place)))
                .max()
                .orElse(0);
        known.stream()
                .filter(each -> !each.equals(inUse) && (!each.startsWith(from.epoch()) || place(each) < superseded))
                .forEach(lineups::remove);
        return id;
    }

    private static long place(String id) {
        return Long.parseLong(id.split("-", -1)[1], 16);
    }

    /** Joins an earlier request, unless that has been heeded. */
    public void ask(List<Name> articles) {
        request.update(
                "",
                old -> new Request(
                        Ids.random(),
                        old.map(last -> joined(last.articles(), articles)).orElse(articles)));
    }

    private static List<Name> joined(List<Name> some, List<Name> others) {
        return some.isEmpty() || others.isEmpty()
                ? List.of()
                : Stream.concat(some.stream(), others.stream()).distinct().toList();
    }

    public Optional<Request> request() {
        return request.get("");
    }

    void heeded() {
        request.remove("");
    }
}
