package dev.offprint.testing.faults;

import dev.offprint.core.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code run-faults}. */
@Command(
        name = "run-faults",
        description = "Runs a grid of faults against phases.",
        subcommands = Soak.class,
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        sortOptions = false)
public final class Campaign implements Callable<Integer> {
    /** Enough to pay for a lane's servers, and few enough that a run which is cut short has seen every route. */
    private static final int CELLS_PER_LANE = 36;

    @Option(names = "--seed", description = "Makes every choice.")
    private long seed = 1;

    @Option(names = "--route", split = ",", defaultValue = Route.USUAL, description = "PUBLISHER:SUBSCRIBER")
    private List<Route> routes;

    @Option(
            names = "--fault",
            split = ",",
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = "Only these; docs/faults.md has their names.")
    private List<Fault> faults = Fault.usual();

    @Option(
            names = "--phase",
            split = ",",
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = "Only these.")
    private List<Phase> phases = List.of(Phase.values());

    @Option(names = "--rows", description = "Of the largest table, and of a huge transaction; 400 bytes each.")
    private int rows = 6000;

    @Option(names = "--lanes", description = "How many set-ups run at once.")
    private int lanes = 4;

    @Option(names = "--minutes", description = "After which no more cells start.")
    private int minutes = 600;

    @Option(
            names = "--resume",
            description = "Keeps the last run's outcomes, and passes over the cells that it passed.")
    private boolean resume;

    @Option(names = "--rest-while", description = "A file; while it exists, no lane runs.")
    private @Nullable Path restWhile;

    @Option(names = "--folder", description = "For the outcomes, and the logs of failures.")
    private Path folder = Path.of("target", "faults");

    private final long began = System.nanoTime();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Campaign())
                .registerConverter(Route.class, Route::parse)
                .registerConverter(Fault.class, word -> Fault.valueOf(constant(word)))
                .registerConverter(Phase.class, word -> Phase.valueOf(constant(word)))
                .execute(arguments));
    }

    private static String constant(String word) {
        return word.toUpperCase(Locale.ROOT).replace('-', '_');
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path outcomes = Files.createDirectories(folder).resolve("outcomes.jsonl");
        if (!resume) {
            // What passed on earlier code says nothing of this.
            Files.deleteIfExists(outcomes);
        }
        Tally tally = new Tally(outcomes);
        Queue<List<Cell>> turns = turns(tally);
        try (Sites sites = new Sites()) {
            Lane.Plan plan = new Lane.Plan(sites, rows, folder);
            CompletableFuture.allOf(IntStream.range(0, lanes)
                            .mapToObj(lane -> Threads.start("lane " + lane, () -> work(plan, turns, tally)))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        }
        System.out.println(tally.summary());
        return tally.hasFailures() ? 1 : 0;
    }

    /** The cells that haven't passed yet, in the seed's order, with the routes taking turns. */
    private Queue<List<Cell>> turns(Tally tally) {
        SortedMap<Integer, List<List<Cell>>> rounds = new TreeMap<>();
        for (Route route : routes) {
            List<Cell> cells = new ArrayList<>();
            faults.forEach(fault -> phases.forEach(phase -> cells.add(new Cell(seed, route, fault, phase))));
            Collections.shuffle(cells, new Random(seed + route.toString().hashCode()));
            cells.removeIf(cell -> !cell.exists() || tally.hasPassed(cell));
            for (int first = 0; first < cells.size(); first += CELLS_PER_LANE) {
                rounds.computeIfAbsent(first, round -> new ArrayList<>())
                        .add(cells.subList(first, Math.min(cells.size(), first + CELLS_PER_LANE)));
            }
        }
        return new ConcurrentLinkedQueue<>(
                rounds.values().stream().flatMap(List::stream).toList());
    }

    private void work(Lane.Plan plan, Queue<List<Cell>> turns, Tally tally) {
        for (List<Cell> cells = turns.poll(); cells != null; cells = turns.poll()) {
            while (!cells.isEmpty() && !isOver()) {
                if (isResting()) {
                    Shell.pause(1000);
                } else {
                    cells = Lane.run(plan, cells, () -> isOver() || isResting(), outcome -> {
                        tally.add(outcome);
                        System.out.println(outcome);
                    });
                }
            }
        }
    }

    private boolean isOver() {
        return System.nanoTime() - began > Duration.ofMinutes(minutes).toNanos();
    }

    private boolean isResting() {
        return restWhile != null && Files.exists(restWhile);
    }
}
