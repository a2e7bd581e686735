package dev.offprint.core.engine;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.offprint.core.ReplicationException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Something that {@code check} tells the user, with the statement or setting that mends it. */
public record Finding(
        Severity severity, String message, @Nullable String remedy) {
    public enum Severity {
        /** Replication can't work until it is mended. */
        PROBLEM,
        WARNING,
        /** What {@code sync} would change. */
        CHANGE,
        /** The type that a column arrives as. */
        COLUMN;

        @JsonValue
        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Finding problem(String message, @Nullable String remedy) {
        return new Finding(Severity.PROBLEM, message, remedy);
    }

    public static Finding warning(String message, @Nullable String remedy) {
        return new Finding(Severity.WARNING, message, remedy);
    }

    public static Finding change(String message) {
        return new Finding(Severity.CHANGE, message, null);
    }

    public boolean isProblem() {
        return severity == Severity.PROBLEM;
    }

    /** Stops with every problem among the findings, if there is one. */
    public static void refuseProblems(List<Finding> findings) {
        String problems = findings.stream()
                .filter(Finding::isProblem)
                .map(Finding::text)
                .distinct()
                .collect(joining("\n"));
        if (!problems.isEmpty()) {
            throw ReplicationException.stop(problems);
        }
    }

    public String text() {
        return remedy == null ? message : message + ". Remedy: " + remedy;
    }
}
