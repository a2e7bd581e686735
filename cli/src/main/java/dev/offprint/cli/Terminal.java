package dev.offprint.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.snapshot.SnapshotProgress;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;

/** Where a command reads and prints, and the lifetime that a signal ends. */
public record Terminal(InputStream in, PrintWriter out, PrintWriter err, Lifetime lifetime) {
    /** Asks before something is destroyed. With nobody there to answer, the answer is no. */
    void confirm(String question) {
        try {
            if (!isInteractive() && in.available() == 0) {
                throw ReplicationException.usage(question + " Add --yes to confirm");
            }
            err.print(question + " Go on? [y/N] ");
            err.flush();
            String answer = new BufferedReader(new InputStreamReader(in, UTF_8)).readLine();
            if (answer == null || !answer.strip().matches("(?i)y(es)?")) {
                throw ReplicationException.stop("nothing was changed");
            }
        } catch (IOException e) {
            throw ReplicationException.usage(question + " Add --yes to confirm");
        }
    }

    SnapshotProgress progress() {
        return isInteractive() ? new ProgressBars() : SnapshotProgress.NONE;
    }

    @SuppressWarnings("SystemConsoleNull") // Java 17 has no other way to ask.
    private static boolean isInteractive() {
        return System.console() != null;
    }
}
