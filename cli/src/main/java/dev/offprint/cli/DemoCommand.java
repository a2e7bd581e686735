package dev.offprint.cli;

import ch.qos.logback.classic.Level;
import dev.offprint.service.demo.Demo;
import picocli.CommandLine.Command;

@Command(name = "demo", description = "Show replication between two throwaway databases.")
final class DemoCommand implements Subcommand {
    @Override
    public int run(Offprint offprint) {
        Logging.setLevel(Level.WARN);
        Demo.run(offprint::print, offprint.lifetime());
        return 0;
    }
}
