package dev.offprint.core.events;

import dev.offprint.core.article.Cut;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Name;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A subscription's articles at some position. It is too large to commit with every event, so the store keeps it.
 *
 * @param reads the snapshot's tables that are still to be delivered
 * @param heeded the last request to start again that it answers
 */
public record Lineup(String defaultSchema, List<Member> members, List<Read> reads, String heeded) {
    public static final Lineup EMPTY = new Lineup("", List.of(), List.of(), "");

    /** An article, whose changes after a place are delivered. */
    public record Member(Cut cut, long since, State state) {
        Member in(State other) {
            return new Member(cut, since, other);
        }
    }

    public enum State {
        FLOWING,
        /** Its changes still flow, and a new snapshot is due. */
        STALE,
        /** Its table is gone, or its definition can't go on. */
        CLOSED
    }

    /** With {@code again}, the consumers may have earlier rows of it. */
    public record Read(Name arrival, Encoding encoding, long rows, boolean again) {}

    Lineup with(Collection<Member> now) {
        return new Lineup(defaultSchema, List.copyOf(now), reads, heeded);
    }

    Lineup reading(List<Read> now) {
        return new Lineup(defaultSchema, members, now, heeded);
    }

    /** In their order, in a map that the caller may change. */
    Map<Name, Member> byArrival() {
        Map<Name, Member> all = new LinkedHashMap<>();
        members.forEach(member -> all.put(member.cut().arrival(), member));
        return all;
    }

    public List<Cut> open() {
        return members.stream()
                .filter(member -> member.state() != State.CLOSED)
                .map(Member::cut)
                .toList();
    }
}
