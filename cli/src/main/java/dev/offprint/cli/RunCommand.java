package dev.offprint.cli;

import dev.offprint.core.distributor.Distributor;
import picocli.CommandLine.Command;

@Command(name = "run", description = "Replicate until stopped.")
final class RunCommand implements Subcommand {
    @Override
    public int run(Offprint offprint) {
        Logging.showTimes();
        try (Distributor distributor =
                Distributor.open(offprint.configuration(), offprint.terminal().progress(), offprint.lifetime())) {
            distributor.run();
        }
        return 0;
    }
}
