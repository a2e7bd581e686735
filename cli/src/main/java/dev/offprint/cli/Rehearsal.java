package dev.offprint.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.Lifetime;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs the usual commands once in an empty folder, so that the launcher can archive the classes that they load. */
public final class Rehearsal {
    /** The PostgreSQL publisher is a port that can't exist. */
    private static final String FILE = """
            servers: {far: {url: "postgresql://127.0.0.1:0/none"}, from: {url: "sqlite:from.db"}, to: {url: "sqlite:to.db"}}
            publications: {far: {server: far, articles: "*"}, near: {server: from, articles: "*"}}
            subscriptions: {far: {publication: far, server: to}, near: {publication: near, server: to}}
            tasks: {fill: {server: from, sql: "create table if not exists t (id integer primary key); insert into t values (null)"}}
            """;

    /** The commands below load too little of these, having no server. */
    private static final List<String> JARS =
            List.of("offprint-cli.jar", "offprint-core.jar", "postgresql.jar", "mariadb-java-client.jar");

    /** And they run hardly any lambdas of these. */
    private static final List<String> ENGINES =
            List.of("offprint-jdbc.jar", "offprint-postgres.jar", "offprint-mysql.jar");

    private Rehearsal() {}

    public static void main(String[] arguments) throws IOException {
        Path file = Files.writeString(Path.of(arguments[0], "offprint.yaml"), FILE);
        Files.createFile(file.resolveSibling("from.db"));
        PrintWriter out = new PrintWriter(System.out, true, UTF_8);
        for (String command : List.of(
                "--help",
                "tasks run fill",
                "sync",
                "status",
                "status --json",
                "wait near --timeout 1s",
                "pause near")) {
            var unused = Offprint.execute(
                    new Terminal(InputStream.nullInputStream(), out, out, new Lifetime()),
                    Stream.concat(Stream.of(command.split(" ", -1)), Stream.of("-c", file.toString()))
                            .toArray(String[]::new));
        }
        for (String jar : JARS) {
            Preloading.load(Path.of(arguments[1], jar), code -> {});
        }
        List<String> lambdas = new ArrayList<>();
        for (String jar : ENGINES) {
            Preloading.load(Path.of(arguments[1], jar), code -> lambdas.addAll(Preloading.lambdas(code)));
        }
        Files.write(file.resolveSibling("lambdas"), lambdas);
    }
}
