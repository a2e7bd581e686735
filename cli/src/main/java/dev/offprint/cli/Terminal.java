package dev.offprint.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.snapshot.SnapshotProgress;
import java.io.BufferedReader;
import java.io.Console;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Optional;

/** Where a command reads and prints, and the lifetime that a signal ends. */
public record Terminal(InputStream in, PrintWriter out, PrintWriter err, Lifetime lifetime) {
    static final String UNWRITABLE = "standard output can't be written (it was closed, or its disk is full)";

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

    /** Typed twice and unseen, or the first line of the input. */
    @SuppressWarnings("SystemConsoleNull")
    String password() {
        Console console = System.console();
        if (console != null) {
            char[] typed = console.readPassword("Password: ");
            if (typed == null || !Arrays.equals(typed, console.readPassword("The same again: "))) {
                throw ReplicationException.usage("the two passwords differ, so nothing was changed");
            }
            return new String(typed);
        }
        try {
            String line = new BufferedReader(new InputStreamReader(in, UTF_8)).readLine();
            return Optional.ofNullable(line).orElseThrow(EOFException::new).replaceFirst("^\\uFEFF", "");
        } catch (IOException e) {
            throw ReplicationException.usage(
                    "give the password as the first line of standard input, or run this in a terminal");
        }
    }

    SnapshotProgress progress() {
        return isInteractive() ? new ProgressBars() : SnapshotProgress.NONE;
    }

    @SuppressWarnings("SystemConsoleNull") // Java 17 has no other way to ask.
    static boolean isInteractive() {
        return System.console() != null;
    }
}
