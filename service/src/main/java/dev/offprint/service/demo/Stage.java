package dev.offprint.service.demo;

import dev.offprint.core.Folders;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.local.Installation;
import dev.offprint.postgres.local.LocalPostgres;
import dev.offprint.sqlite.SqliteFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Consumer;

/** The two databases of a demonstration, which go when it is closed. */
sealed interface Stage extends AutoCloseable {
    enum Side {
        PUBLISHER,
        SUBSCRIBER
    }

    /** Two PostgreSQL servers where its programs are installed, and otherwise two SQLite files. */
    static Stage open(Consumer<String> out) {
        Installation installation = Installation.search().orElse(null);
        if (installation == null) {
            out.accept("No PostgreSQL is installed, so the demonstration runs between two throwaway SQLite files");
            try {
                return new OnFiles(Files.createTempDirectory("offprint-demo-"));
            } catch (IOException e) {
                throw ReplicationException.stop("can't create a temporary folder: " + e, e);
            }
        }
        out.accept("Starting two throwaway PostgreSQL servers from " + installation.bin());
        return new OnServers(LocalPostgres.create(installation), LocalPostgres.create(installation));
    }

    Path folder();

    String url(Side side);

    Sql connect(Side side);

    @Override
    void close();

    record OnServers(LocalPostgres publisher, LocalPostgres subscriber) implements Stage {
        private static final String DATABASE = "postgres";

        private LocalPostgres server(Side side) {
            return side == Side.PUBLISHER ? publisher : subscriber;
        }

        @Override
        public Path folder() {
            return publisher.data().resolveSibling("demo");
        }

        @Override
        public String url(Side side) {
            return server(side).url(DATABASE);
        }

        @Override
        public Sql connect(Side side) {
            return server(side).connect(DATABASE);
        }

        @Override
        public void close() {
            publisher.close();
            subscriber.close();
        }
    }

    record OnFiles(Path folder) implements Stage {
        @Override
        public String url(Side side) {
            return "sqlite:" + side.name().toLowerCase(Locale.ROOT) + ".db";
        }

        @Override
        public Sql connect(Side side) {
            return SqliteFile.of(new Server(side.name(), url(side), null, folder))
                    .openForWriting(new Lifetime());
        }

        @Override
        public void close() {
            Folders.delete(folder);
        }
    }
}
