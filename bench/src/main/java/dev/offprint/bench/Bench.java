package dev.offprint.bench;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The race. Every copy is compared with the publisher, and a difference fails the run. */
@Command(name = "bench/run", description = "Race Offprint against PostgreSQL's built-in logical replication.")
public final class Bench implements Runnable {
    @Parameters(paramLabel = "WORKLOAD", description = "Any of ${COMPLETION-CANDIDATES}; all by default.")
    List<Workload> workloads = new ArrayList<>();

    @Option(names = "--scale", description = "Multiplies the number of transactions (1).")
    double scale = 1;

    @Option(names = "--repeat", description = "Report the median of this many turns (1).")
    int repeat = 1;

    @Option(names = "--launcher", description = "The offprint to race.")
    Path launcher = Path.of("./offprint");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    /** Seconds to drain the backlog, or the median and 99th percentile of latency in milliseconds. */
    private record Result(double cost, double tail) {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public void run() {
        System.out.printf("%-9s %-30s %-30s %s%n", "workload", "built-in", "offprint", "ratio");
        for (Workload workload : workloads.isEmpty() ? List.of(Workload.values()) : workloads) {
            try (Track track = new Track(workload, scale)) {
                race(track);
            }
        }
    }

    private void race(Track track) {
        List<Contender> field = new ArrayList<>();
        for (int turn = 0; turn < repeat; turn++) {
            field.add(new BuiltIn(track, databases(track, "builtin" + turn)));
            field.add(new OffprintProcess(track, databases(track, "offprint" + turn), launcher));
        }
        field.forEach(Contender::prepare);
        if (track.workload != Workload.LATENCY) {
            track.writeBacklog();
        }
        Track.run(track.publisher, Track.DATABASE, "checkpoint");
        Map<Boolean, List<Result>> results = new HashMap<>();
        for (Contender contender : field) {
            results.computeIfAbsent(contender instanceof BuiltIn, builtIn -> new ArrayList<>())
                    .add(turn(track, contender));
            if (track.workload == Workload.LATENCY) {
                compare(track, List.of(contender));
            }
        }
        if (track.workload != Workload.LATENCY) {
            // Last, since reading the publisher writes log that later contenders would have to decode.
            compare(track, field);
        }
        Result builtIn = median(requireNonNull(results.get(true)));
        Result offprint = median(requireNonNull(results.get(false)));
        System.out.printf(
                Locale.ROOT,
                "%-9s %-30s %-30s %.2f%n",
                track.workload.name().toLowerCase(Locale.ROOT),
                show(track, builtIn),
                show(track, offprint),
                builtIn.cost() / offprint.cost());
    }

    private static List<String> databases(Track track, String name) {
        List<String> databases = IntStream.range(0, track.workload.subscribers)
                .mapToObj(number -> name + "_" + number)
                .toList();
        databases.forEach(database -> Track.run(track.subscriber, "postgres", "create database " + database));
        return databases;
    }

    private static Result turn(Track track, Contender contender) {
        contender
                .databases()
                .forEach(database -> Track.run(track.subscriber, database, "vacuum analyze", "checkpoint"));
        try (Sql sql = track.publisher.connect(Track.DATABASE)) {
            Track.await(() -> !sql.exists("select from pg_stat_replication"));
        }
        try {
            if (track.workload != Workload.LATENCY) {
                return new Result(contender.drain().toNanos() / 1e9, 0);
            }
            contender.start();
            double[] millis = Latencies.measure(track, contender.databases().get(0));
            return new Result(millis[millis.length / 2], millis[millis.length * 99 / 100]);
        } finally {
            contender.stop();
        }
    }

    private static void compare(Track track, List<Contender> contenders) {
        List<String> expected = Track.fingerprint(track.publisher, Track.DATABASE);
        contenders.stream().flatMap(contender -> contender.databases().stream()).forEach(database -> {
            List<String> found = Track.fingerprint(track.subscriber, database);
            if (!found.equals(expected)) {
                throw ReplicationException.stop(database + " has " + found + ", and the publisher " + expected);
            }
        });
    }

    private static Result median(List<Result> results) {
        return results.stream()
                .sorted(Comparator.comparingDouble(Result::cost))
                .toList()
                .get(results.size() / 2);
    }

    private static String show(Track track, Result result) {
        return track.workload == Workload.LATENCY
                ? String.format(Locale.ROOT, "p50 %.2f ms, p99 %.2f ms", result.cost(), result.tail())
                : String.format(
                        Locale.ROOT,
                        "%.2f s, %,.0f changes/s",
                        result.cost(),
                        (double) track.transactions * track.workload.changesEach / result.cost());
    }
}
