package dev.offprint.bench;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Offprint with its default settings, timed as a whole process. */
final class OffprintProcess implements Contender {
    private final Track track;
    private final List<String> databases;
    private final Path launcher;
    private final Path file;
    private @Nullable Process running;

    OffprintProcess(Track track, List<String> databases, Path launcher) {
        this.track = track;
        this.databases = databases;
        this.launcher = launcher;
        file = track.subscriber.data().resolveSibling(databases.get(0) + ".yaml");
    }

    @Override
    public List<String> databases() {
        return databases;
    }

    @Override
    public void prepare() {
        String text = """
                data: %s-store
                publications: {all: {server: publisher, articles: "*"}}
                servers:
                  publisher: {url: "%s"}
                %s
                subscriptions:
                %s
                """.formatted(
                        databases.get(0),
                        track.publisher.url(Track.DATABASE),
                        databases.stream()
                                .map(name -> "  %s: {url: \"%s\"}".formatted(name, track.subscriber.url(name)))
                                .collect(joining("\n")),
                        databases.stream()
                                .map("  %1$s: {publication: all, server: %1$s}"::formatted)
                                .collect(joining("\n")));
        try {
            Files.writeString(file, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (track.workload != Workload.SNAPSHOT) {
            drain();
        }
    }

    @Override
    public Duration drain() {
        long start = System.nanoTime();
        finish(launch("sync"));
        return Duration.ofNanos(System.nanoTime() - start);
    }

    @Override
    public void start() {
        running = launch("run");
    }

    @Override
    public void stop() {
        if (running != null) {
            running.destroy();
            finish(running);
        }
    }

    private Process launch(String command) {
        try {
            return new ProcessBuilder(launcher.toString(), command, "-c", file.toString())
                    .redirectErrorStream(true)
                    .redirectOutput(log().toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void finish(Process process) {
        try {
            if (process.onExit().join().exitValue() != 0) {
                throw ReplicationException.stop("offprint failed: " + Files.readString(log()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path log() {
        return file.resolveSibling(databases.get(0) + ".log");
    }
}
