package dev.offprint.postgres.local;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.ReplicationException;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The programs of a PostgreSQL that is installed on this machine. */
public record Installation(Path bin) {
    /** Where packages put them: Debian, Red Hat, Homebrew and Postgres.app. */
    private static final List<String> PLACES = List.of(
            "/usr/lib/postgresql/*",
            "/usr/pgsql-*",
            "/opt/homebrew/opt/postgresql*",
            "/usr/local/opt/postgresql*",
            "/Applications/Postgres.app/Contents/Versions/*");

    /** The one in {@code PG_BIN}, else the newest that a package installed, else the one on the path. */
    public static Optional<Installation> search() {
        String chosen = System.getenv("PG_BIN");
        Stream<Path> candidates = chosen != null
                ? Stream.of(Path.of(chosen))
                : Stream.concat(
                        PLACES.stream().flatMap(Installation::expand),
                        Pattern.compile(File.pathSeparator)
                                .splitAsStream(requireNonNullElse(System.getenv("PATH"), ""))
                                .map(Path::of));
        return candidates
                .filter(bin -> Files.isExecutable(bin.resolve("initdb")) && Files.isExecutable(bin.resolve("postgres")))
                .findFirst()
                .map(Installation::new);
    }

    public static Installation find() {
        String chosen = System.getenv("PG_BIN");
        return search().orElseThrow(
                        () -> ReplicationException.stop("""
                        no PostgreSQL server is installed%s. Install version 14 or later; it needn't be running:
                          Debian, Ubuntu:  sudo apt-get install postgresql
                          Fedora, RHEL:    sudo dnf install postgresql-server
                          macOS:           brew install postgresql@17
                        or set PG_BIN to the folder that holds its initdb""".formatted(chosen == null ? "" : " in " + chosen)));
    }

    private static Stream<Path> expand(String place) {
        Path pattern = Path.of(place);
        String prefix = pattern.getFileName().toString().replace("*", "");
        File[] found =
                requireNonNull(pattern.getParent()).toFile().listFiles((folder, name) -> name.startsWith(prefix));
        return Arrays.stream(found == null ? new File[0] : found)
                .sorted(Comparator.comparingInt(
                                (File folder) -> folder.getName().length())
                        .thenComparing(File::getName)
                        .reversed())
                .filter(folder -> !folder.getName().contains("."))
                .map(folder -> folder.toPath().resolve("bin"));
    }
}
