package dev.offprint.cli;

import dev.offprint.core.Json;
import picocli.CommandLine.Option;

/** The choice between text and JSON, for a command that reports. */
final class Format {
    @Option(names = "--json", description = "Print the report as JSON.")
    boolean json;

    void print(Offprint offprint, Object report, Runnable asText) {
        if (json) {
            offprint.print(Json.write(report));
        } else {
            asText.run();
        }
    }
}
