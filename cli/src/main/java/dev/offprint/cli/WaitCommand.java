package dev.offprint.cli;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.config.Topology;
import dev.offprint.service.Requests;
import dev.offprint.service.Status;
import dev.offprint.service.config.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "wait", description = "Block until a subscription has all that was committed before.")
final class WaitCommand implements Subcommand {
    @Parameters(arity = "0..*", paramLabel = "SUBSCRIPTION", description = "Without one, all that aren't dropped.")
    List<String> names = new ArrayList<>();

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "Exit 1 after this long, as in 30s or 5m; a plain number is seconds.")
    @Nullable
    String timeout;

    @Override
    public int run(Offprint offprint) {
        Configuration configuration = offprint.configuration();
        names.forEach(configuration::subscription);
        List<String> awaited = !names.isEmpty()
                ? names
                : new Topology(configuration)
                        .waves().stream()
                                .flatMap(List::stream)
                                .map(Subscription::name)
                                .filter(name -> Status.of(configuration, name)
                                                .subscriptions()
                                                .get(0)
                                                .state()
                                        != Status.State.DROPPED)
                                .toList();
        try (Lifetime waiting = offprint.lifetime().child()) {
            if (timeout != null) {
                Duration longest = Units.duration(timeout.matches("[\\d.]+") ? timeout + "s" : timeout)
                        .orElseThrow(() -> ReplicationException.usage("--timeout must be a time, as in 30s or 5m"));
                CompletableFuture.delayedExecutor(longest.toMillis(), TimeUnit.MILLISECONDS)
                        .execute(waiting::close);
            }
            for (String name : awaited) {
                try {
                    Requests.awaitCatchUp(configuration, name, waiting);
                } catch (ReplicationException e) {
                    throw waiting.hasEnded()
                            ? ReplicationException.stop(
                                    name + " hasn't caught up in time; `offprint status` shows how far it is")
                            : e;
                }
                offprint.print(name + ": up to date");
            }
        }
        return 0;
    }
}
