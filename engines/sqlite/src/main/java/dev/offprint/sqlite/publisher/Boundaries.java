package dev.offprint.sqlite.publisher;

import dev.offprint.core.store.Shelf;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * The places of snapshots that the log reader hasn't passed. A trigger can't see where a transaction ends, so the reader
 * takes all that has committed since it last looked for one, and must end it wherever a snapshot was taken.
 */
final class Boundaries {
    private final Shelf<Long> places;

    Boundaries(Shelf<Long> places) {
        this.places = places;
    }

    synchronized long add(LongSupplier taking) {
        long place = taking.getAsLong();
        places.put(Long.toString(place), place);
        return place;
    }

    /** Asked once the reader's own transaction has begun, this has every snapshot that is older. */
    synchronized Set<Long> all() {
        return Set.copyOf(places.all().values());
    }

    synchronized void forgetThrough(long place) {
        all().stream().filter(each -> each <= place).forEach(each -> places.remove(Long.toString(each)));
    }
}
