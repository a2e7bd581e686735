package dev.offprint.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.Threads;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engine;
import dev.offprint.core.model.Layout;
import java.io.PrintWriter;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The process: turns a signal into the end of the command's lifetime, and its outcome into the exit code. */
public final class Main {
    private static final long SECONDS_TO_STOP = 20;

    private Main() {}

    public static void main(String[] arguments) {
        // Looking for Groovy, picocli would open every jar before it reads an option.
        System.setProperty("picocli.disable.closures", "true");
        if (arguments.length > 0 && !arguments[0].startsWith("-")) {
            var unused = Threads.start("warm-up", Main::warmUp);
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

    /** Opening the jars and Jackson's first use take a third of a start, and another core is idle while the options are read. */
    private static void warmUp() {
        var unused = ServiceLoader.load(Engine.class).stream().count();
        List.of(Copy.class, AgentStatus.class, Layout.class).forEach(Json::prepare);
    }
}
