package dev.offprint.core.pull;

import dev.offprint.core.Ids;
import dev.offprint.core.article.Cut;
import dev.offprint.core.model.Name;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The members of one pull subscription, each durable on return. Safe for any thread. */
final class Members {
    private final Shelf<Member> shelf;
    private final Map<Name, Member> byArrival = new HashMap<>();
    private Map<Name, List<Member>> byTable = Map.of();

    Members(Catalog catalog) {
        shelf = catalog.shelf("member/", Member.class);
        shelf.all().values().forEach(member -> byArrival.put(member.article().arrival(), member));
        index();
    }

    synchronized Optional<Member> named(Name arrival) {
        return Optional.ofNullable(byArrival.get(arrival));
    }

    /** It waits for an enlisting, so that whoever asks about a change after that one's place finds the new member. */
    synchronized List<Member> of(Name table) {
        return byTable.getOrDefault(table, List.of());
    }

    synchronized List<Member> all() {
        return List.copyOf(byArrival.values());
    }

    List<Member> active() {
        return all().stream().filter(Member::isActive).toList();
    }

    /** Retires the active members that pass a test, and returns whether there were any. */
    synchronized boolean retire(Predicate<Member> outdated) {
        List<Member> retired =
                active().stream().filter(outdated).map(Member::retired).toList();
        put(retired);
        return !retired.isEmpty();
    }

    /** Has the changes after the store's head follow, for those of the cuts that have no active member. */
    synchronized void enlist(List<Cut> cuts, LongSupplier head) {
        Member.Point now = new Member.Point(head.getAsLong(), Long.MAX_VALUE);
        put(cuts.stream()
                .filter(cut -> named(cut.arrival()).filter(Member::isActive).isEmpty())
                .map(cut -> new Member(
                        Likeness.article(cut), edition(cut.arrival()), List.of(new Member.Version(now, cut))))
                .toList());
    }

    int edition(Name arrival) {
        return named(arrival).map(Member::edition).orElse(Member.FIRST_EDITION);
    }

    /** Does nothing if the member has been replaced, or the log has been read this far before. */
    synchronized void alter(Member member, Member.Version version) {
        named(member.article().arrival())
                .filter(now -> now.edition() == member.edition()
                        && now.isActive()
                        && now.versions().stream().allMatch(each -> each.after().precedes(version.after())))
                .ifPresent(now -> put(List.of(now.with(Stream.concat(now.versions().stream(), Stream.of(version))
                        .toList()))));
    }

    /** Forgets the cuts that no change after a place has. */
    synchronized void prune(long place) {
        put(byArrival.values().stream()
                .filter(member -> member.versions().size() > 1
                        && member.versions().get(1).after().place() <= place)
                .map(member -> member.with(member.versions().stream().skip(1).toList()))
                .toList());
    }

    synchronized void keep(Predicate<Name> arrivals) {
        for (Name arrival : List.copyOf(byArrival.keySet())) {
            if (!arrivals.test(arrival)) {
                shelf.remove(key(arrival));
                byArrival.remove(arrival);
            }
        }
        index();
    }

    private void put(List<Member> changed) {
        if (!changed.isEmpty()) {
            try {
                for (Member member : changed) {
                    shelf.put(key(member.article().arrival()), member);
                    byArrival.put(member.article().arrival(), member);
                }
            } finally {
                index();
            }
        }
    }

    private void index() {
        byTable = byArrival.values().stream()
                .collect(Collectors.groupingBy(member -> member.article().table()));
    }

    private static String key(Name arrival) {
        return Ids.of(arrival.schema(), arrival.name());
    }
}
