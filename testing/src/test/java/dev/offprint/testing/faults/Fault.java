package dev.offprint.testing.faults;

import dev.offprint.testing.Db;
import dev.offprint.testing.PostgresDb;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** What goes wrong, and what Offprint must make of it. */
enum Fault {
    KILL_DISTRIBUTOR,
    KILL_PUBLISHER,
    KILL_SUBSCRIBER,
    FREEZE_DISTRIBUTOR,
    FREEZE_PUBLISHER,
    FREEZE_SUBSCRIBER,
    CUT_PUBLISHER,
    CUT_SUBSCRIBER,
    SLOW_PUBLISHER,
    SLOW_SUBSCRIBER,
    SILENT_PUBLISHER,
    SILENT_SUBSCRIBER,
    FULL_DISK,
    DAMAGED_RECORD,
    RESTORED_SUBSCRIBER,
    FAILOVER,
    UNPREPARED_FAILOVER,
    PURGED_LOG,
    /** What a kill would leave if the position were committed after the rows. The campaign must fail on it. */
    POSITION_BEHIND,
    /** The same if it were committed before them. */
    POSITION_AHEAD;

    /** A stop whose message matches a pattern, after which {@code reinitialize} must mend all. */
    record Stop(String pattern, boolean required) {}

    static List<Fault> usual() {
        return List.copyOf(EnumSet.range(KILL_DISTRIBUTOR, PURGED_LOG));
    }

    boolean fits(Route route) {
        return switch (this) {
            case KILL_DISTRIBUTOR, FREEZE_DISTRIBUTOR, FULL_DISK, DAMAGED_RECORD, PURGED_LOG -> true;
            case KILL_PUBLISHER,
                    FREEZE_PUBLISHER,
                    CUT_PUBLISHER,
                    SLOW_PUBLISHER,
                    SILENT_PUBLISHER,
                    FAILOVER,
                    UNPREPARED_FAILOVER -> route.publisher().isServed();
            case KILL_SUBSCRIBER, FREEZE_SUBSCRIBER, CUT_SUBSCRIBER, SLOW_SUBSCRIBER, SILENT_SUBSCRIBER ->
                route.subscriber().isServed();
            case RESTORED_SUBSCRIBER, POSITION_BEHIND, POSITION_AHEAD ->
                route.subscriber().takesRows();
        };
    }

    /** Whether there must be a log for it to strike at. */
    boolean needsLog() {
        return this == DAMAGED_RECORD || this == PURGED_LOG;
    }

    /**
     * Empty if the subscription must go on by itself. A snapshot may come after what was damaged or lost, and so not miss it.
     *
     * @param fresh whether the subscription was dropped, and its log begun anew, since a backup or standby was made
     */
    Optional<Stop> stop(Route route, Phase phase, boolean fresh) {
        boolean slots = route.publisher() == Product.POSTGRES;
        return switch (this) {
            case DAMAGED_RECORD -> Optional.of(new Stop("has a damaged record", !phase.copies()));
            case PURGED_LOG -> Optional.of(new Stop("is lost|purged|no longer holds|are lost", true));
            case UNPREPARED_FAILOVER ->
                Optional.of(new Stop(slots ? "without failover slots" : "restored|replaced", !fresh));
            case FAILOVER ->
                Optional.of(new Stop("without failover slots|restored|replaced", false))
                        .filter(stop -> fresh);
            case KILL_SUBSCRIBER ->
                Optional.of(new Stop("Kafka has left a transaction", false))
                        .filter(stop -> route.subscriber() == Product.KAFKA);
            case RESTORED_SUBSCRIBER ->
                Optional.of(new Stop("restore from a backup|begun anew|was replaced since", false))
                        .filter(stop -> fresh || phase == Phase.CLEANUP);
            default -> Optional.empty();
        };
    }

    /** Does what must precede the phase. Running the result strikes, and returns when the cause is gone again. */
    Runnable prepare(Trial trial) {
        Lane lane = trial.lane();
        return switch (this) {
            case KILL_DISTRIBUTOR -> () -> lane.restartWith(() -> {});
            case KILL_PUBLISHER, KILL_SUBSCRIBER -> victim(lane)::killAndRestart;
            case FREEZE_DISTRIBUTOR -> () -> Shell.frozen(lane.distributor(), () -> freeze(trial));
            case FREEZE_PUBLISHER, FREEZE_SUBSCRIBER ->
                () -> Shell.frozen(victim(lane).process(), () -> trial.dawdle(2500));
            case CUT_PUBLISHER, CUT_SUBSCRIBER -> during(victim(lane).link()::setDown, () -> last(trial, 300));
            case SLOW_PUBLISHER, SLOW_SUBSCRIBER ->
                during(slow -> victim(lane).link().delay(Duration.ofMillis(slow ? 100 : 0)), () -> last(trial, 1500));
            case SILENT_PUBLISHER, SILENT_SUBSCRIBER -> during(victim(lane).link()::silence, () -> last(trial, 500));
            case FULL_DISK -> fullDisk(trial);
            case DAMAGED_RECORD ->
                () -> lane.restartWith(() -> withMoreStored(lane, store -> store.damage(trial.random())));
            case RESTORED_SUBSCRIBER -> restore(lane);
            case FAILOVER, UNPREPARED_FAILOVER -> ((Site.Primary) lane.publisher()).standby(this == FAILOVER);
            case PURGED_LOG -> purge(lane);
            case POSITION_BEHIND -> {
                long earlier = Long.parseLong(lane.copy().value("select place from " + positions(lane)));
                lane.settle();
                yield () -> lane.restartWith(() -> setPosition(lane, earlier));
            }
            case POSITION_AHEAD ->
                () -> lane.restartWith(() -> withMoreStored(lane, store -> setPosition(lane, store.head())));
        };
    }

    private Site.Served victim(Lane lane) {
        return (Site.Served) (name().endsWith("_PUBLISHER") ? lane.publisher() : lane.subscriber());
    }

    /** The publisher must take writes meanwhile. */
    private static void last(Trial trial, int mostMillis) {
        trial.dawdle(mostMillis);
        trial.lane().books().awaitTransfers();
    }

    /** A process that is frozen while it empties SQLite's log keeps the file's one write lock. */
    private static void freeze(Trial trial) {
        if (trial.lane().publisher() instanceof Site.Served) {
            last(trial, 2500);
        } else {
            trial.dawdle(2500);
        }
    }

    private static Runnable during(Consumer<Boolean> setting, Runnable work) {
        return () -> {
            setting.accept(true);
            work.run();
            setting.accept(false);
        };
    }

    private static Runnable fullDisk(Trial trial) {
        Disk disk = trial.lane().disk();
        disk.fillMost();
        return () -> {
            // The store gives room back, and has some left in its write-ahead log.
            for (int again = 0; again < 10; again++) {
                disk.fill();
                trial.dawdle(200);
            }
            disk.free();
        };
    }

    /** While no distributor runs, has the store take transfers that the subscriber lacks. */
    private static void withMoreStored(Lane lane, Consumer<StoreFile> work) {
        lane.books().awaitTransfers();
        lane.command("tasks", "run", "read:" + Lane.PUBLISHER);
        try (StoreFile store = lane.store()) {
            work.accept(store);
        }
    }

    private static Runnable restore(Lane lane) {
        Site.Database subscriber = (Site.Database) lane.subscriber();
        AtomicReference<Runnable> restore = new AtomicReference<>();
        lane.auditor().holding(() -> restore.set(subscriber.backup()));
        lane.settle();
        return subscriber.db().has(Db.Ability.IS_SHARED)
                ? restore.get()
                : () -> lane.restartWith(() -> lane.auditor().holding(restore.get()));
    }

    /** Only a log that isn't being read can lose what is unread. */
    private static Runnable purge(Lane lane) {
        Runnable purge = () -> {
            lane.books().awaitTransfers();
            lane.publisher().purge();
        };
        return lane.publisher() instanceof Site.Served served
                ? during(served.link()::setDown, purge)
                : () -> lane.restartWith(purge);
    }

    private static String positions(Lane lane) {
        return lane.copy() instanceof PostgresDb ? "offprint.position" : "offprint_position";
    }

    private static void setPosition(Lane lane, long place) {
        lane.copy().run("update " + positions(lane) + " set place = " + place);
    }
}
