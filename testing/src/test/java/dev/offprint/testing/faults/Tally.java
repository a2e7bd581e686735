package dev.offprint.testing.faults;

import static java.util.stream.Collectors.groupingBy;

import dev.offprint.core.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The outcomes of a run and of those that it resumes, in a file with a line for each. A cell's last outcome counts. Safe for any thread. */
final class Tally {
    private static final String ROW = "%-20s %7s %9s %8s %8s %7s %9s%n";

    private final Path file;
    private final Map<String, Outcome> outcomes = new LinkedHashMap<>();
    private boolean failures;

    Tally(Path file) throws IOException {
        this.file = file;
        if (Files.exists(file)) {
            Files.readAllLines(file).stream()
                    .map(line -> Json.read(line, Outcome.class))
                    .forEach(outcome -> outcomes.put(outcome.cell(), outcome));
        }
    }

    synchronized void add(Outcome outcome) {
        outcomes.put(outcome.cell(), outcome);
        failures |= outcome.hasFailed();
        try {
            Files.writeString(file, Json.write(outcome) + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    synchronized boolean hasPassed(Cell cell) {
        return outcomes.containsKey(cell.toString())
                && !outcomes.get(cell.toString()).hasFailed();
    }

    /** In this run. */
    synchronized boolean hasFailures() {
        return failures;
    }

    synchronized String summary() {
        StringBuilder text = new StringBuilder();
        for (String option : List.of("fault", "phase", "route")) {
            text.append('\n')
                    .append(ROW.formatted(option, "faults", "in phase", "went on", "stopped", "failed", "readings"));
            outcomes.values().stream()
                    .collect(groupingBy(
                            outcome -> outcome.cell().replaceFirst(".*--" + option + " (\\S+).*", "$1"),
                            TreeMap::new,
                            Collectors.toList()))
                    .forEach((name, some) -> text.append(row(name, some)));
        }
        text.append('\n').append(row("all", outcomes.values()));
        outcomes.values().stream()
                .filter(Outcome::hasFailed)
                .forEach(outcome -> text.append("failed: ./run-faults ")
                        .append(outcome.cell())
                        .append('\n'));
        return text.toString();
    }

    private static String row(String name, Collection<Outcome> some) {
        Function<Outcome.Kind, Long> count =
                kind -> some.stream().filter(outcome -> outcome.kind() == kind).count();
        return ROW.formatted(
                name,
                some.size(),
                some.stream().filter(Outcome::inPhase).count(),
                count.apply(Outcome.Kind.WENT_ON),
                count.apply(Outcome.Kind.STOPPED),
                count.apply(Outcome.Kind.FAILED),
                some.stream().mapToLong(Outcome::looks).sum());
    }
}
