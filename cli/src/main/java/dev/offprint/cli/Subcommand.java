package dev.offprint.cli;

/** One command, after its arguments have been parsed into it. */
interface Subcommand {
    /** Returns the exit code. */
    int run(Offprint offprint);
}
