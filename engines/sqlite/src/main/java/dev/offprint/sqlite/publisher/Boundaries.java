package dev.offprint.sqlite.publisher;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.store.Shelf;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * The places of snapshots that the log reader hasn't passed. A trigger can't see where a transaction ends, so the reader
 * takes all that has committed since it last looked for one, and must end it wherever a snapshot was taken.
 */
final class Boundaries {
    private static final long LEAST_ENTRIES_APART = 500;

    private final Shelf<Long> places;

    /** Other ends of transactions, which it needn't keep to, and so needn't outlast the process. */
    private final NavigableSet<Long> noted = new TreeSet<>();

    Boundaries(Shelf<Long> places) {
        this.places = places;
    }

    synchronized long add(LongSupplier taking) {
        long place = taking.getAsLong();
        places.put(Long.toString(place), place);
        return place;
    }

    synchronized void note(long place) {
        if (noted.isEmpty() || place - noted.last() >= LEAST_ENTRIES_APART) {
            noted.add(place);
        }
    }

    /** Asked once the reader's own transaction has begun, this has every snapshot that is older. */
    synchronized Set<Long> all() {
        return Stream.concat(places.all().values().stream(), noted.stream()).collect(toSet());
    }

    synchronized long lastSnapshot() {
        return places.all().values().stream().reduce(0L, Math::max);
    }

    synchronized void forgetThrough(long place) {
        noted.headSet(place, true).clear();
        places.all().values().stream()
                .filter(each -> each <= place)
                .forEach(each -> places.remove(Long.toString(each)));
    }
}
