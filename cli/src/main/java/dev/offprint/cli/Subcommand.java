package dev.offprint.cli;

import dev.offprint.core.ReplicationException;

/** One command, after its arguments have been parsed into it. */
interface Subcommand {
    /** Returns the exit code. */
    int run(Offprint offprint);

    /** What to say of a failure that a signal has caused. */
    default String interruption(ReplicationException failure) {
        return "interrupted";
    }
}
