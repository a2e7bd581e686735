package dev.offprint.service.alerts;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Shelf;
import dev.offprint.service.config.Settings;
import dev.offprint.service.monitor.Sample;
import dev.offprint.service.tasks.Board;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fires each alert once when its condition has come to hold, and resolves it once when that is over. For one thread. */
final class Alerter {
    private static final Logger LOG = LoggerFactory.getLogger(Alerter.class);
    private static final Duration LONGEST_CALM = Duration.ofMinutes(1);

    private final String storeId;
    private final Shelf<Firing> stored;
    private final Readings readings;
    private final Board board;
    private final Outbox outbox;
    private final Map<String, Firing> firing;

    /** For each alert and subject whose reading is at odds with its state, since when. */
    private final Map<String, Long> turningNanos = new HashMap<>();

    Alerter(DistributionStore store, Outbox outbox) {
        this.storeId = store.id();
        this.stored = Firing.in(store.catalog());
        this.readings = new Readings(store.catalog());
        this.board = new Board(store.catalog(), () -> true);
        this.outbox = outbox;
        firing = new HashMap<>(stored.all());
    }

    void review(Settings settings, Sample sample) {
        Alerting alerting = settings.alerting();
        Set<String> watched = new HashSet<>();
        for (Reading reading : readings.take(settings, sample)) {
            for (Alert alert : alerting.watching(reading.condition(), reading.subject())) {
                String key = Firing.key(alert.name(), alert.condition(), reading.subject());
                watched.add(key);
                reading.amount().ifPresent(amount -> judge(key, alert, reading, amount > alert.threshold(), alerting));
            }
        }
        turningNanos.keySet().retainAll(watched);
        Set.copyOf(firing.keySet()).stream()
                .filter(key -> !watched.contains(key))
                .forEach(key -> resolve(key, Notice.News.UNWATCHED, alerting));
    }

    private void judge(String key, Alert alert, Reading reading, boolean holds, Alerting alerting) {
        if (holds == firing.containsKey(key)) {
            turningNanos.remove(key);
            if (holds) {
                tellNewcomers(key, alert, alerting);
            }
            return;
        }
        long since = turningNanos.computeIfAbsent(key, first -> System.nanoTime());
        Duration needed = holds ? alert.lasting() : Collections.min(List.of(alert.lasting(), LONGEST_CALM));
        if (Duration.ofNanos(System.nanoTime() - since).compareTo(needed) >= 0) {
            turningNanos.remove(key);
            if (holds) {
                fire(key, alert, reading, alerting);
            } else {
                resolve(key, Notice.News.RESOLVED, alerting);
            }
        }
    }

    private void fire(String key, Alert alert, Reading reading, Alerting alerting) {
        Firing fired = new Firing(
                alert.name(),
                alert.condition(),
                reading.subject(),
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                reading.message(),
                alerting.recipients(alert));
        LOG.warn("alert {}: {}", alert.name(), alert.condition().headline(reading.subject(), false));
        // Told before it is remembered: after a kill between the two, twice is better than never.
        tell(fired, Notice.News.FIRING, alerting);
        Optional.ofNullable(alert.task()).ifPresent(task -> Outbox.ifPossible(() -> board.ask(task)));
        firing.put(key, fired);
        Outbox.ifPossible(() -> stored.put(key, fired));
    }

    private void tellNewcomers(String key, Alert alert, Alerting alerting) {
        Firing last = requireNonNull(firing.get(key));
        List<String> newcomers = alerting.recipients(alert).stream()
                .filter(name -> !last.operators().contains(name))
                .toList();
        if (!newcomers.isEmpty()) {
            tell(last.toldTo(newcomers), Notice.News.FIRING, alerting);
            Firing told = last.toldTo(
                    Stream.concat(last.operators().stream(), newcomers.stream()).toList());
            firing.put(key, told);
            Outbox.ifPossible(() -> stored.put(key, told));
        }
    }

    private void resolve(String key, Notice.News news, Alerting alerting) {
        Firing over = requireNonNull(firing.remove(key));
        LOG.info("alert {}: {}", over.alert(), news.headline(over));
        tell(over, news, alerting);
        Outbox.ifPossible(() -> stored.remove(key));
    }

    private void tell(Firing about, Notice.News news, Alerting alerting) {
        Notice notice = Notice.of(about, news, storeId, Instant.now());
        about.operators().stream()
                .flatMap(name -> Stream.ofNullable(alerting.operators().get(name)))
                .forEach(operator -> outbox.add(notice, operator));
    }
}
