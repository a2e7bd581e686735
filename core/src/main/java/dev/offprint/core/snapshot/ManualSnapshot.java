package dev.offprint.core.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Folders;
import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Amounts;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.RowSink;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.SnapshotReader;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A snapshot that goes through files: written here, carried over and loaded by the user, and then declared done. */
public final class ManualSnapshot {
    private static final Logger LOG = LoggerFactory.getLogger(ManualSnapshot.class);
    private static final String SCHEMA = "0-schema.sql";
    private static final String INDEXES = "2-indexes.sql";
    private static final int LONGEST_NAME = 60;

    private ManualSnapshot() {}

    /** What the user is to do next. */
    public static String instructions(Subscription subscription, Subscriber subscriber) {
        return ("its snapshot is in %s. Load it with `offprint snapshot load %s`, or there with `%s`; then run `offprint snapshot done %2$s`."
                        + " Until then, changes wait in the store")
                .formatted(
                        subscription.snapshot().folder(),
                        subscription.name(),
                        subscriber.scripts().command());
    }

    /** Writes the files for articles of one subscription, and enters them in the ledger only when all are there. */
    public static void write(
            Holdings holdings,
            List<Article> articles,
            SnapshotReader snapshot,
            SnapshotProgress progress,
            Lifetime lifetime) {
        Subscription subscription = articles.get(0).subscription();
        Subscriber subscriber = holdings.subscriber();
        Path folder = subscription.snapshot().folder();
        List<Copy> copies = SnapshotAgent.plan(holdings, articles, snapshot);
        try (SnapshotProgress.Meter meter =
                progress.begin(subscription.server().name(), copies.stream().map(Copy::cut), snapshot)) {
            empty(folder);
            List<Manifest.Entry> entries = new ArrayList<>();
            entries.add(script(
                    folder,
                    SCHEMA,
                    subscriber.ledger().requiringWait(copies.get(0))
                            + subscriber
                                    .scripts()
                                    .schema(copies, copy -> holdings.replaced(copy, subscription.existing()))));
            for (Copy copy : copies) {
                String plain = copy.destination().toString().replaceAll("[^A-Za-z0-9_.-]", "_");
                Path file = folder.resolve("1-%04d-%s.sql"
                        .formatted(entries.size(), plain.substring(0, Math.min(plain.length(), LONGEST_NAME))));
                long rows;
                try (OutputStream out =
                        new BufferedOutputStream(Files.newOutputStream(Folders.createPrivateFile(file)))) {
                    out.write(subscriber.ledger().requiringWait(copy).getBytes(UTF_8));
                    RowSink sink = subscriber
                            .scripts()
                            .data(copy, snapshot.layout(copy.table().name()).encoding(), out);
                    rows = new Loading(snapshot, copy.cut(), subscription.snapshot(), meter).whole(sink, lifetime);
                }
                entries.add(new Manifest.Entry(
                        file.getFileName().toString(),
                        Manifest.checksum(file),
                        copy.destination().toString(),
                        rows));
                LOG.info("{}: wrote {}, {}", subscription.name(), file.getFileName(), Amounts.count(rows, "row"));
            }
            entries.add(script(folder, INDEXES, subscriber.scripts().indexes(copies)));
            Position position = snapshot.position();
            Files.writeString(
                    folder.resolve(Manifest.FILE),
                    Json.writeForPeople(new Manifest(
                            Manifest.FORMAT.version(),
                            subscription.name(),
                            position.publisher(),
                            Position.format(position.place()),
                            entries)));
        } catch (IOException | UncheckedIOException e) {
            throw ReplicationException.stop(
                    "can't write the snapshot into " + folder + " (" + e + "); set `snapshot.folder` to one with room",
                    e);
        }
        snapshot.conclude();
        subscriber.ledger().install();
        for (Copy copy : copies) {
            // The user is about to overwrite it, and must be let to.
            holdings.previous(copy.destination()).ifPresent(previous -> {
                subscriber.destinations().unguard(previous);
                subscriber.ledger().put(previous.in(Copy.State.ABANDONED).guarded(false));
            });
            subscriber.ledger().put(copy.in(Copy.State.EXPORTED));
            subscriber.ledger().awaitReceipt(copy);
        }
        subscriber.commit();
    }

    /** Removes an earlier snapshot's files, and nothing else. */
    private static void empty(Path folder) throws IOException {
        Folders.createPrivate(folder);
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                if (file.getFileName()
                        .toString()
                        .matches("manifest\\.json|0-schema\\.sql|2-indexes\\.sql|1-\\d{4,}-.*\\.sql")) {
                    Files.delete(file);
                }
            }
        }
    }

    private static Manifest.Entry script(Path folder, String name, String text) throws IOException {
        return new Manifest.Entry(name, Manifest.checksum(Files.writeString(folder.resolve(name), text)), null, 0);
    }

    /** Checks the files against the manifest, and runs them in one transaction. Returns the manifest. */
    public static Manifest load(Subscription subscription, Path folder, Lifetime lifetime) {
        try (Subscriber subscriber = Engines.subscriber(subscription.server(), lifetime)) {
            Manifest manifest = Manifest.read(folder);
            if (!manifest.subscription().equals(subscription.name())) {
                throw ReplicationException.stop(
                        "the snapshot in " + folder + " is for subscription \"" + manifest.subscription() + "\"");
            }
            boolean awaited = subscriber.ledger().copies().stream()
                    .anyMatch(copy -> copy.state() == Copy.State.EXPORTED
                            && copy.subscription().equals(subscription.name())
                            && Position.format(copy.position().place()).equals(manifest.position()));
            if (!awaited) {
                throw ReplicationException.stop(
                        "server \"" + subscription.server() + "\" isn't waiting for the snapshot in " + folder
                                + ": it is done already, or a newer one was written");
            }
            for (Manifest.Entry entry : manifest.files()) {
                if (!Manifest.checksum(folder.resolve(entry.file())).equals(entry.sha256())) {
                    throw ReplicationException.stop(folder.resolve(entry.file())
                            + " doesn't match its checksum, so nothing was loaded. Carry it over again");
                }
            }
            Reveal.before(subscriber, subscription);
            for (Manifest.Entry entry : manifest.files()) {
                try (BufferedReader file = Files.newBufferedReader(folder.resolve(entry.file()))) {
                    subscriber.scripts().run(file);
                } catch (ReplicationException e) {
                    throw e.during("nothing was loaded, since " + entry.file() + " failed");
                }
            }
            subscriber.commit();
            return manifest;
        } catch (IOException e) {
            throw ReplicationException.stop("can't read the snapshot in " + folder + ": " + e, e);
        }
    }

    /** Makes a subscription's exported copies live, if each data file has left its receipt. */
    public static void done(AgentId agent, Subscription subscription, Subscriber subscriber) {
        Holdings holdings = new Holdings(agent, subscriber);
        List<Copy> copies = holdings.aside().stream()
                .filter(copy -> copy.state() == Copy.State.EXPORTED
                        && copy.subscription().equals(subscription.name()))
                .toList();
        if (copies.isEmpty()) {
            throw ReplicationException.stop(
                    "subscription \"" + subscription.name() + "\" isn't waiting for a manual snapshot");
        }
        List<Name> unloaded = copies.stream()
                .filter(copy -> !subscriber.ledger().takeReceipt(copy))
                .map(Copy::destination)
                .toList();
        if (!unloaded.isEmpty()) {
            throw ReplicationException.stop("server \"%s\" hasn't been given the data files of %s, or they failed: %s"
                    .formatted(subscription.server(), unloaded, instructions(subscription, subscriber)));
        }
        adopt(holdings, copies, subscription);
    }

    /** Takes destinations to hold the copies' rows already, and commits. No live copy of the agent may be past them. */
    public static void adopt(Holdings holdings, List<Copy> copies, Subscription subscription) {
        Subscriber subscriber = holdings.subscriber();
        Set<Name> adopted = copies.stream().map(Copy::destination).collect(toSet());
        if (holdings.live().stream().allMatch(copy -> adopted.contains(copy.destination()))) {
            subscriber.ledger().setPosition(holdings.agent(), copies.get(0).position());
        }
        new Reveal(holdings.agent(), subscriber, copy -> subscription).filled(copies);
        subscriber.commit();
    }
}
