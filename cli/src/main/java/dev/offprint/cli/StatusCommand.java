package dev.offprint.cli;

import dev.offprint.core.config.Amounts;
import dev.offprint.service.Status;
import dev.offprint.service.operations.Watching;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "status", description = "Show the state, backlog and latency of each subscription.")
final class StatusCommand implements Subcommand {
    @Parameters(arity = "0..1", paramLabel = "SUBSCRIPTION", description = "Only this one.")
    @Nullable
    String name;

    @Mixin
    Format format = new Format();

    @Override
    public int run(Offprint offprint) {
        Status status = offprint.call(Watching.STATUS, new Watching.Which(name));
        format.print(offprint, status, () -> print(offprint, status));
        return 0;
    }

    private static void print(Offprint offprint, Status status) {
        Columns columns =
                new Columns("SUBSCRIPTION", "FROM", "TO", "STATE", "BACKLOG", "IN LOG", "IN STORE", "POSITION");
        for (Status.OfSubscription each : status.subscriptions()) {
            Status.Latency latency = each.latency();
            long backlog = each.backlog().transactions();
            columns.add(
                    each.name(),
                    each.publisher(),
                    each.subscriber(),
                    each.state().word(),
                    backlog == 0
                            ? "0"
                            : backlog + " tx, " + Amounts.count(each.backlog().changes(), "change"),
                    latency == null ? null : Amounts.elapsed(latency.logMs()),
                    latency == null ? null : Amounts.elapsed(latency.storeMs()),
                    each.position());
        }
        columns.print(offprint);
        status.subscriptions().stream()
                .filter(each -> each.error() != null)
                .forEach(each -> offprint.print("\n" + each.name() + ": " + each.error()));
        for (Status.OfSubscription each : status.subscriptions()) {
            if (each.pull() != null && each.pull().heard() != null) {
                offprint.print("\n%s: pulled by login %s, last heard from at %s"
                        .formatted(each.name(), each.pull().login(), each.pull().heard()));
            }
            if (each.refreshed() != null) {
                offprint.print("\n" + each.name() + ": last refreshed at " + each.refreshed());
            }
            if (each.skippedTransactions() + each.passedOverCommands() > 0) {
                offprint.print(
                        "\n%s: transactions skipped: %d, commands passed over: %d; `offprint browse %1$s --left-out` lists them"
                                .formatted(each.name(), each.skippedTransactions(), each.passedOverCommands()));
            }
            if (!each.leftOver().isEmpty()) {
                offprint.print("\n%s: left over, until `offprint drop %1$s --article NAME`: %s"
                        .formatted(each.name(), String.join(", ", each.leftOver())));
            }
        }
        if (!status.running()) {
            offprint.print("\nNo distributor is running, so later changes are still in the publishers' logs.");
        }
    }
}
