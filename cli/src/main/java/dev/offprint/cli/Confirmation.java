package dev.offprint.cli;

import picocli.CommandLine.Option;

/** The question that a command asks before it destroys or passes over data. */
final class Confirmation {
    @Option(
            names = {"-y", "--yes"},
            description = "Don't ask first.")
    boolean yes;

    void ask(Offprint offprint, String question) {
        if (!yes) {
            offprint.terminal().confirm(question);
        }
    }
}
