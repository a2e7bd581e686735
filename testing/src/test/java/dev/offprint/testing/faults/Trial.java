package dev.offprint.testing.faults;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One cell's course on a lane. */
final class Trial {
    private static final String DRIFTED = "select count(*) from ballast where filler = 'drift'";

    private final Lane lane;
    private final Cell cell;
    private final Random random;
    private final boolean fresh;
    private boolean inPhase;
    private @Nullable String stop;

    Trial(Lane lane, Cell cell) {
        this.lane = lane;
        this.cell = cell;
        random = cell.random();
        fresh = cell.phase() == Phase.SET_UP || (cell.phase().copies() && random.nextBoolean());
    }

    Lane lane() {
        return lane;
    }

    Random random() {
        return random;
    }

    /** Whether its snapshot is a first one, with nothing on either server, or replaces live tables. */
    boolean isFresh() {
        return fresh;
    }

    /** Moves the next step to a moment of the seed's choice. */
    void dawdle(int mostMillis) {
        Shell.pause(random.nextInt(mostMillis + 1));
    }

    /** Changes rows at the subscriber, in a column that the auditor doesn't mind. */
    void drift() {
        lane.copy()
                .run("update ballast set filler = 'drift' where id < "
                        + lane.books().rows() / 3);
    }

    /** @param last whether to end by stopping the writers and comparing every row */
    Outcome run(boolean last) {
        long began = System.nanoTime();
        long looks = lane.auditor().looks();
        Outcome.Kind kind;
        String words;
        try {
            if (lane.auditor().stand().equals(Books.Stand.NONE)) {
                lane.settle();
                began = System.nanoTime();
            }
            strike();
            recover();
            if (last) {
                lane.finish();
            }
            kind = stop == null ? Outcome.Kind.WENT_ON : Outcome.Kind.STOPPED;
            words = requireNonNullElse(stop, "");
        } catch (RuntimeException | AssertionError e) {
            kind = Outcome.Kind.FAILED;
            words = e.toString();
            lane.keepEvidence(cell, e);
        }
        return new Outcome(
                cell.toString(),
                kind,
                inPhase,
                (System.nanoTime() - began) / 1_000_000,
                lane.auditor().looks() - looks,
                words);
    }

    private void strike() {
        Runnable strike = cell.fault().prepare(this);
        // Closed before the strike, so that a killed distributor's store is recovered by the next and by nobody else.
        try (StoreFile store = lane.store()) {
            BooleanSupplier goingOn = cell.phase().enter(this, store);
            lane.await("a log", () -> !cell.fault().needsLog() || store.hasLog());
            inPhase = goingOn.getAsBoolean();
        }
        strike.run();
    }

    private void reinitialize() {
        Runnable copy = () -> lane.command("reinitialize", Lane.SUBSCRIPTION, "--yes");
        if (cell.phase() == Phase.SCHEMA_CHANGE && !cell.route().subscriber().replacesAtOnce()) {
            // The guarantee's own exception: a table with other columns is swapped in just after the others' commit.
            lane.auditor().excusing(() -> {
                copy.run();
                lane.settle();
            });
        } else {
            copy.run();
        }
        lane.settle();
    }

    private void recover() {
        Optional<Fault.Stop> expected = cell.fault().stop(cell.route(), cell.phase(), fresh);
        stop = lane.catchUp().orElse(null);
        if (stop != null) {
            assertThat(expected).as("a cause to stop with: %s", stop).isPresent();
            assertThat(stop).containsPattern(expected.get().pattern()).contains("offprint reinitialize");
            lane.endCommand();
            lane.subscriber().mend();
            reinitialize();
        } else {
            assertThat(expected.filter(Fault.Stop::required))
                    .as("the stop that didn't come")
                    .isEmpty();
        }
        boolean succeeded = lane.awaitCommand();
        if (cell.phase() == Phase.REPAIR) {
            if (!succeeded) {
                lane.command("validate", "--repair", "--yes");
            }
            assertThat(lane.copy().value(DRIFTED))
                    .as("rows that the repair left")
                    .isEqualTo("0");
        }
        lane.check();
    }
}
