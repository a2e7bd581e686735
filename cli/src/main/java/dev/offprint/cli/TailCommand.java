package dev.offprint.cli;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Deliver;
import dev.offprint.service.operations.Inspecting;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "tail", description = "Print a subscription's changes as they come, each as a line of JSON.")
final class TailCommand implements Subcommand {
    @Parameters(arity = "0..1", paramLabel = "SUBSCRIPTION", description = "Its name, or its publication's.")
    @Nullable
    String name;

    @Option(names = "--table", paramLabel = "NAME", description = "Only this table; may be repeated.")
    List<String> tables = new ArrayList<>();

    @Option(
            names = "--from",
            paramLabel = "SEQUENCE",
            description = "Start at this transaction instead of now; 0/0 is the oldest that is stored.")
    @Nullable
    String from;

    @Option(
            names = "--before",
            paramLabel = "HOW",
            description = "The before image, where the log has it: combined, separate or none.")
    Deliver.@Nullable Before before;

    @Option(names = "--no-follow", description = "Exit after what is stored.")
    boolean ends;

    @Override
    public int run(Offprint offprint) {
        PrintWriter out = offprint.terminal().out();
        try (Lifetime showing = offprint.lifetime().child()) {
            offprint.distributor(showing)
                    .call(Inspecting.TAIL, new Inspecting.Tailing(name, tables, from, before, !ends))
                    .each(line -> {
                        out.println(line);
                        // Whoever read the pipe has had enough.
                        if (out.checkError()) {
                            showing.close();
                        }
                    });
        } catch (ReplicationException e) {
            if (!offprint.lifetime().hasEnded() && !out.checkError()) {
                throw e;
            }
        }
        return 0;
    }

    @Override
    public boolean endsWithItsReader() {
        return !ends;
    }
}
