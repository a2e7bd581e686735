package dev.offprint.cli;

import dev.offprint.core.Folders;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.distributor.Distributor;
import dev.offprint.core.distributor.Request;
import dev.offprint.core.snapshot.OneOffCopy;
import dev.offprint.core.snapshot.ValueLimit;
import dev.offprint.service.Requests;
import dev.offprint.service.config.Starter;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "copy", description = "Copy every table of one database to another, with no file.")
final class CopyCommand implements Subcommand {
    @Mixin
    Urls urls = new Urls();

    @Option(
            names = "--follow",
            description = "Go on with the changes until stopped. The same command in the same folder resumes.")
    boolean follow;

    @Option(names = "--drop", description = "End what --follow began: remove all but the tables from both servers.")
    boolean drop;

    @Mixin
    Confirmation confirmation = new Confirmation();

    @Override
    public int run(Offprint offprint) {
        Starter starter = urls.starter();
        Configuration configuration =
                starter.configuration(Path.of(".offprint-copy-" + starter.id()).toAbsolutePath());
        if (drop) {
            if (follow || !Files.isDirectory(configuration.data())) {
                throw ReplicationException.usage(
                        "--drop goes alone, in the folder and with the URLs of an earlier `offprint copy --follow`");
            }
            confirmation.ask(offprint, "This ends the following for good; the copied tables stay.");
            Requests.steer(configuration, Request.to(Request.Verb.DROP_ALL, ""), offprint.lifetime())
                    .forEach(offprint::print);
            Folders.delete(configuration.data());
        } else if (follow) {
            follow(offprint, configuration);
        } else {
            int tables = OneOffCopy.run(
                    configuration.subscription(Starter.SUBSCRIPTION),
                    new ValueLimit(configuration.maxValueBytes()),
                    offprint.terminal().progress(),
                    offprint.lifetime());
            offprint.print("copied " + tables + (tables == 1 ? " table" : " tables"));
        }
        return 0;
    }

    private static void follow(Offprint offprint, Configuration configuration) {
        try (Distributor distributor =
                Distributor.open(configuration, offprint.terminal().progress(), offprint.lifetime())) {
            // The first copy fails where `run` would wait for someone to mend it.
            Distributor.Outcome outcome = distributor.sync().get(0);
            if (outcome.result() == Distributor.Outcome.Result.FAILED) {
                throw ReplicationException.stop(outcome.message());
            }
            offprint.print("up to date, and following; Ctrl-C stops");
            Logging.showTimes();
            distributor.runUntilStopped();
        } catch (ReplicationException e) {
            if (!offprint.lifetime().hasEnded()) {
                throw e;
            }
        } finally {
            offprint.terminal()
                    .err()
                    .println(
                            "The publisher keeps its log for this copy until you run the same command again, or once with --drop instead of --follow.");
        }
    }
}
