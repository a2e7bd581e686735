package dev.offprint.cli;

import dev.offprint.core.ReplicationException;

/** One command, after its arguments have been parsed into it. */
interface Subcommand {
    /** Returns the exit code. */
    int run(Offprint offprint);

    /** Whether it is right to succeed though standard output takes no more. */
    default boolean endsWithItsReader() {
        return false;
    }

    /** What to say of a failure that a signal has caused. */
    default String interruption(ReplicationException failure) {
        return "interrupted";
    }
}
