package dev.offprint.core.store.embedded;

import dev.offprint.core.Folders;
import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.StoredFormat;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.StoreCopy;
import dev.offprint.core.store.StoredLog;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The store in a folder. Any process may open it to read; only the holder of its {@code StoreLock} appends. */
public final class EmbeddedStore implements DistributionStore {
    private static final int FORMAT = 1;
    private static final int PAGE_BYTES = 16 << 10;
    private static final String FILE = "store.db";

    private static final String SCHEMA = """
            create table if not exists store (id text not null);
            create table if not exists document (key text primary key, version integer not null, body text not null);
            create table if not exists log (
              name text primary key, publisher text not null, epoch text not null,
              floor integer not null, head integer not null, last_commit integer not null,
              tail integer not null, transactions integer not null, changes integer not null, bookmark text not null);
            create table if not exists batch (
              log text not null, after integer not null, part integer not null, place integer,
              transactions_before integer not null, changes_before integer not null,
              transactions integer not null, changes integer not null, stored integer not null,
              size integer not null, checksum integer not null, data blob not null,
              unique (log, after, part));
            """;

    private final Path file;
    private final Database writer;
    private final Database reader;
    private final String id;
    private final Catalog catalog;
    private final Map<String, EmbeddedLog> logs = new ConcurrentHashMap<>();

    private EmbeddedStore(Path file) {
        this(file, () -> Ids.of(file.toAbsolutePath().toString()).substring(0, HOME_LENGTH) + Ids.random());
    }

    private EmbeddedStore(Path file, Supplier<String> newId) {
        this.file = file;
        writer = new Database(file);
        long format = writer.number("pragma user_version");
        try {
            new StoredFormat("the store " + file, FORMAT).refuseNewer(format);
        } catch (ReplicationException e) {
            writer.close();
            throw e;
        }
        if (format == 0) {
            create(newId.get());
        }
        // The log reader waits for each checkpoint, and the publisher for it once its socket is full.
        writer.script(
                "pragma synchronous = full; pragma journal_size_limit = 16777216; pragma wal_autocheckpoint = 256");
        reader = new Database(file);
        id = reader.first("select id from store", row -> row.getString(1)).orElseThrow();
        catalog = new EmbeddedCatalog(reader, writer);
    }

    public static boolean exists(Path folder) {
        return Files.exists(folder.resolve(FILE));
    }

    /** Opens the store, and creates it if there is none. It holds users' rows, so only its owner may read it. */
    public static EmbeddedStore open(Path folder) {
        try {
            Folders.createPrivate(folder);
            Folders.createPrivateFile(folder.resolve(FILE));
        } catch (IOException e) {
            throw ReplicationException.stop(
                    "can't create the store's folder " + folder + " (" + e
                            + "); set `data` to a folder that you can write",
                    e);
        }
        return new EmbeddedStore(folder.resolve(FILE));
    }

    private void create(String newId) {
        writer.scriptInTurn(
                "pragma page_size = " + PAGE_BYTES + "; pragma auto_vacuum = incremental; pragma journal_mode = wal");
        writer.transaction(() -> {
            writer.script(SCHEMA + "pragma user_version = " + FORMAT);
            writer.update("insert into store select ? where not exists (select 1 from store)", newId);
        });
    }

    /** Whether a process has worked from it. A backup wasn't, until it is restored. */
    public static boolean wasUsed(Path folder) {
        return StoreLock.wasUsed(folder);
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Catalog catalog() {
        return catalog;
    }

    @Override
    public Usage usage() {
        File stored = file.toFile();
        long pages = reader.number("pragma page_count") * PAGE_BYTES;
        // What is still only in the write-ahead log will take its room once more.
        long owed = Math.max(0, pages - stored.length());
        return new Usage(
                pages - reader.number("pragma freelist_count") * PAGE_BYTES,
                Math.max(0, stored.getUsableSpace() - owed),
                stored.getTotalSpace());
    }

    @Override
    public void backUp(Path folder, Lifetime lifetime) {
        write(folder, empty -> {
            try (Database own = new Database(file)) {
                own.endWith(lifetime);
                own.update("vacuum into ?", empty.toAbsolutePath().toString());
            }
            try (Database copy = new Database(empty)) {
                copy.script("pragma journal_mode = wal");
            }
        });
    }

    /** Backs up a store of another kind as one of this. */
    public static void copyOf(DistributionStore other, Path folder, Lifetime lifetime) {
        write(folder, empty -> {
            try (EmbeddedStore copy = new EmbeddedStore(empty, other::id)) {
                copy.writer.script("pragma synchronous = off");
                StoreCopy.copy(other, copy, lifetime);
            }
        });
    }

    private static void write(Path folder, Consumer<Path> filling) {
        Path unfinished = folder.resolve(FILE + ".unfinished");
        if (Stream.ofNullable(folder.toFile().listFiles())
                .flatMap(Stream::of)
                .anyMatch(held -> !held.toPath().equals(unfinished))) {
            throw ReplicationException.usage(folder + " isn't empty; name a new folder");
        }
        try {
            Folders.createPrivate(folder);
            Files.deleteIfExists(unfinished);
            try {
                filling.accept(Folders.createPrivateFile(unfinished));
                try (FileChannel channel = FileChannel.open(unfinished, StandardOpenOption.WRITE)) {
                    channel.force(true);
                }
                Files.move(unfinished, folder.resolve(FILE));
                Folders.sync(folder);
            } finally {
                Files.deleteIfExists(unfinished);
            }
        } catch (IOException | ReplicationException e) {
            throw ReplicationException.stop(
                    "can't write the backup into " + folder + " (" + e.getMessage()
                            + "); name a folder with room that you can write",
                    e);
        }
    }

    @Override
    public List<String> publishers() {
        return reader.list("select name from log order by name", row -> row.getString(1));
    }

    @Override
    public StoredLog log(String publisher) {
        return logs.computeIfAbsent(
                publisher, name -> new EmbeddedLog(name, reader, writer, new LeadFile(file.resolveSibling(""), name)));
    }

    @Override
    public void close() {
        logs.values().forEach(EmbeddedLog::close);
        reader.close();
        writer.close();
    }
}
