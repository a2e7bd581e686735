package dev.offprint.core.feed;

import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import dev.offprint.core.store.StoredLog;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Decides how much of a stored log may go. A transaction stays while any pin is before it, and for the retention time
 * after the last pin passed it. Safe for any thread.
 */
final class Retention {
    // Enough steps that a transaction overstays by a few percent at most, and few enough to store as one document.
    private static final int STEPS = 32;

    /** Every subscriber had all up to the place by this time. */
    record Delivery(long millis, long place) {}

    record Deliveries(List<Delivery> list) {}

    private final StoredLog log;

    private final Shelf<Long> pins;
    private final Shelf<Deliveries> deliveries;
    private final Map<String, Long> unsaved = new ConcurrentHashMap<>();

    Retention(StoredLog log, Catalog catalog) {
        this.log = log;

        this.pins = catalog.shelf("pin/", Long.class);
        this.deliveries = catalog.shelf("deliveries", Deliveries.class);
    }

    /** Pins the log at its head, durably, unless this pin is set already. */
    synchronized void pinHead(String pin) {
        long head = log.presentExtent().head().place();
        pins.update(pin, old -> old.orElse(head));
    }

    /** Cheap, and saved later: a crash only makes the store keep more. */
    void move(String pin, long place) {
        unsaved.put(pin, place);
    }

    synchronized Optional<Long> pin(String pin) {
        save();
        return pins.get(pin);
    }

    Collection<String> pins() {
        return pins.names();
    }

    synchronized void remove(String pin) {
        save();
        if (pins.get(pin).isPresent()) {
            pins.remove(pin);
        }
    }

    synchronized void clear() {
        unsaved.clear();
        pins.all().keySet().forEach(pins::remove);
        deliveries.remove("");
    }

    synchronized void save() {
        unsaved.forEach((pin, place) -> {
            pins.put(pin, place);
            unsaved.remove(pin, place);
        });
    }

    /** Deletes what every subscriber has had for a time, and returns how many changes that was. */
    synchronized long cleanUp(Instant now, Duration time) {
        long cutoff = time.isZero() ? Long.MAX_VALUE : now.minus(time).toEpochMilli();
        List<Delivery> list = note(now, time);
        long changes = list.stream()
                .filter(each -> each.millis() <= cutoff)
                .map(Delivery::place)
                .max(Long::compare)
                .map(log::trim)
                .orElse(0L);
        deliveries.put(
                "",
                new Deliveries(
                        list.stream().filter(each -> each.millis() > cutoff).toList()));
        return changes;
    }

    /** Remembers how far every subscriber is, for a later cleanup. */
    synchronized void noteDeliveries(Instant now, Duration time) {
        List<Delivery> list = note(now, time);
        long cutoff = now.minus(time).toEpochMilli();
        long past = list.stream().filter(each -> each.millis() <= cutoff).count();
        deliveries.put(
                "", new Deliveries(list.stream().skip(Math.max(0, past - 1)).toList()));
    }

    private List<Delivery> note(Instant now, Duration time) {
        save();
        Optional<StoredLog.Extent> extent = log.extent();
        if (extent.isEmpty()) {
            return List.of();
        }
        long delivered = pins.all().values().stream().reduce(extent.get().head().place(), Math::min);
        List<Delivery> list =
                new ArrayList<>(deliveries.get("").map(Deliveries::list).orElse(List.of()));
        // A subscriber that went back, restored from a backup, hasn't had the later transactions after all.
        list.replaceAll(each -> new Delivery(each.millis(), Math.min(each.place(), delivered)));
        Delivery last = list.isEmpty() ? new Delivery(0, extent.get().floor()) : list.get(list.size() - 1);
        if (delivered > last.place()
                && (time.isZero() || now.toEpochMilli() - last.millis() >= time.toMillis() / STEPS)) {
            list.add(new Delivery(now.toEpochMilli(), delivered));
        }
        return list;
    }
}
