package dev.offprint.cli;

import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.config.Subscription;
import dev.offprint.core.distributor.Request;
import dev.offprint.core.snapshot.Manifest;
import dev.offprint.core.snapshot.ManualSnapshot;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "snapshot",
        description = "Load a manual snapshot, and say that it is done.",
        subcommands = {SnapshotCommand.Load.class, SnapshotCommand.Done.class})
final class SnapshotCommand {
    private SnapshotCommand() {}

    @Command(
            name = "load",
            description = "Check the snapshot's files, and run them on the subscriber in one transaction.")
    static final class Load extends SteeringCommands.OfOne {
        @Option(names = "--folder", paramLabel = "FOLDER", description = "Where the files were carried.")
        @Nullable
        Path folder;

        @Override
        public int run(Offprint offprint) {
            Subscription subscription = offprint.configuration().subscription(name);
            Manifest manifest = ManualSnapshot.load(
                    subscription,
                    requireNonNullElse(folder, subscription.snapshot().folder()),
                    offprint.lifetime());
            offprint.print("%s: loaded %d rows; now run `offprint snapshot done %1$s`"
                    .formatted(
                            name,
                            manifest.files().stream()
                                    .mapToLong(Manifest.Entry::rows)
                                    .sum()));
            return 0;
        }
    }

    @Command(name = "done", description = "Let the changes since the snapshot follow.")
    static final class Done extends SteeringCommands.OfOne {
        @Override
        public int run(Offprint offprint) {
            return SteeringCommands.send(offprint, Request.to(Request.Verb.SNAPSHOT_DONE, name));
        }
    }
}
