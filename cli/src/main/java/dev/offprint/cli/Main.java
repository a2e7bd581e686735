package dev.offprint.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.Threads;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.model.Name;
import java.io.PrintWriter;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The process: turns a signal into the end of the command's lifetime, and its outcome into the exit code. */
public final class Main {
    private static final long SECONDS_TO_STOP = 20;
    private static final List<String> ONLY_PRINTING = List.of("-h", "--help", "-V", "--version");

    private Main() {}

    public static void main(String[] arguments) {
        if (arguments.length > 0 && Collections.disjoint(List.of(arguments), ONLY_PRINTING)) {
            // Jackson's first use takes a tenth of a start, and another core is idle while the options are read.
            var unused = Threads.start(
                    "warm-up", () -> Json.read(Json.write(new Demand(Name.of(""), List.of(""), false)), Demand.class));
        }
        Lifetime lifetime = new Lifetime();
        CompletableFuture<Integer> exit = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!exit.isDone()) {
                var unused = Threads.start("stop", lifetime::close);
                // Without halt the code would be the signal's, though `run` has stopped just as it was asked to.
                Runtime.getRuntime()
                        .halt(exit.completeOnTimeout(1, SECONDS_TO_STOP, TimeUnit.SECONDS)
                                .join());
            }
        }));
        int code = 1;
        try {
            code = Offprint.execute(
                    new Terminal(
                            System.in,
                            new PrintWriter(System.out, true, UTF_8),
                            new PrintWriter(System.err, true, UTF_8),
                            lifetime),
                    arguments);
        } finally {
            exit.complete(code);
        }
        System.exit(code);
    }
}
