package dev.offprint.cli;

import dev.offprint.core.distributor.Distributor;
import dev.offprint.core.distributor.Outcome;
import dev.offprint.service.linked.Recovering;
import dev.offprint.service.operations.Directing;
import dev.offprint.service.operations.Operation;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "sync", description = "Set up and snapshot what is new, apply all that is committed, and exit.")
final class SyncCommand implements Subcommand {
    @Mixin
    Format format = new Format();

    @Override
    public int run(Offprint offprint) {
        List<Outcome> outcomes =
                offprint.isRemote() ? offprint.call(Directing.SYNC, new Operation.Nothing()) : here(offprint);
        List<Outcome> failures = outcomes.stream()
                .filter(outcome -> outcome.result() == Outcome.Result.FAILED)
                .toList();
        format.print(
                offprint,
                outcomes,
                () -> outcomes.stream()
                        .filter(outcome -> outcome.result() != Outcome.Result.FAILED)
                        .forEach(outcome -> offprint.print(outcome.subscription() + ": " + outcome.message())));
        failures.forEach(outcome -> offprint.terminal()
                .err()
                .println("offprint: "
                        + (outcome.subscription().equals(Outcome.BROKER)
                                ? ""
                                : "subscription \"" + outcome.subscription() + "\" stopped: ")
                        + outcome.message()));
        return failures.isEmpty() ? 0 : 1;
    }

    private static List<Outcome> here(Offprint offprint) {
        // A transaction that was left prepared would hold every snapshot up.
        Recovering.once(offprint.office(), offprint.lifetime());
        try (Distributor distributor =
                Distributor.open(offprint.configuration(), offprint.terminal().progress(), offprint.lifetime())) {
            return distributor.sync();
        }
    }
}
