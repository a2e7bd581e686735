package dev.offprint.service.tasks;

import dev.offprint.core.Folders;
import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Amounts;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Server;
import dev.offprint.core.distributor.Registration;
import dev.offprint.core.distributor.Registry;
import dev.offprint.core.distributor.Request;
import dev.offprint.core.engine.Engine;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.history.History;
import dev.offprint.core.history.Run;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.embedded.EmbeddedStore;
import dev.offprint.core.validate.Verdict;
import dev.offprint.service.Requests;
import dev.offprint.service.Validate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Runs a task once, on the calling thread, whether or not a distributor is running. */
public final class Jobs {

    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("'offprint-'uuuuMMdd'T'HHmmssSSS'Z'").withZone(ZoneOffset.UTC);

    private final DistributionStore store;
    private final History history;
    private final Clock clock;

    public Jobs(DistributionStore store, Clock clock, History.Keeping keeping) {
        this.store = store;
        this.history = new History(store.catalog(), clock, keeping);
        this.clock = clock;
    }

    /**
     * Returns what to tell the user.
     *
     * @param cancelled says, once the lifetime has ended, whether a user ended it
     */
    public List<String> run(Task task, Configuration configuration, BooleanSupplier cancelled, Lifetime lifetime) {
        if (task.job() instanceof Task.Requested requested) {
            return request(Request.to(requested.verb(), task.subject()), configuration, lifetime);
        }
        AtomicLong rows = new AtomicLong();
        boolean counts =
                task.job() instanceof Task.Statements sql && Engines.of(sql.server()) instanceof Engine.Publishing;
        History.Entry run = history.begin(List.of(task.name()), counts ? rows::get : null);
        try {
            if (task.job() instanceof Task.Statements statements) {
                rows.set(execute(statements, lifetime));
            } else {
                backUp(task.name(), (Task.Backup) task.job(), lifetime);
            }
            run.end(null);
            return List.of(
                    task.name() + ": done" + (counts ? ", " + Amounts.count(rows.get(), "row") + " changed" : ""));
        } catch (RuntimeException e) {
            run.end(
                    !lifetime.hasEnded()
                            ? Run.Outcome.FAILED
                            : cancelled.getAsBoolean() ? Run.Outcome.CANCELLED : Run.Outcome.INTERRUPTED,
                    lifetime.hasEnded() ? null : ReplicationException.of(e).message());
            throw e;
        }
    }

    private List<String> request(Request request, Configuration configuration, Lifetime lifetime) {
        if (request.verb() == Request.Verb.VALIDATE) {
            Verdict verdict = Validate.run(configuration, List.of(request.subject()), List.of(), false, lifetime)
                    .subscriptions()
                    .get(0);
            boolean heldBack = Registry.in(store.catalog()).mode(configuration.subscription(request.subject()))
                    != Registration.Mode.ACTIVE;
            verdict.fault().ifPresent(fault -> {
                throw new ReplicationException(
                        heldBack ? ReplicationException.Kind.WAITING : ReplicationException.Kind.STOP, fault, null);
            });
            return List.of(request.subject() + ": equal");
        }
        return Requests.steerPatiently(configuration, request, lifetime);
    }

    /** As one of the server's own users would, where the engine can; so what it writes is published like any change. */
    private static long execute(Task.Statements statements, Lifetime parent) {
        Server server = statements.server();
        try (Lifetime lifetime = parent.child()) {
            if (Engines.of(server) instanceof Engine.Publishing engine) {
                try (Publisher publisher = engine.publisher(server, lifetime)) {
                    return publisher.run(statements.sql(), lifetime);
                }
            }
            try (Subscriber subscriber = Engines.subscriber(server, lifetime)) {
                subscriber.run(statements.sql());
                subscriber.commit();
                return 0;
            }
        }
    }

    /** It deletes no backup of another task or store, nor one that has been put to use as a store. */
    private void backUp(String task, Task.Backup backup, Lifetime lifetime) {
        String own = "-" + Ids.of(store.id(), task).substring(0, 8);
        store.backUp(backup.folder().resolve(STAMP.format(clock.instant()) + own), lifetime);
        try (Stream<Path> files = Files.list(backup.folder())) {
            Folders.sync(backup.folder());
            files.filter(file -> file.getFileName().toString().matches("offprint-\\d{8}T\\d{9}Z" + own)
                            && EmbeddedStore.exists(file)
                            && !EmbeddedStore.wasUsed(file))
                    .sorted(Comparator.reverseOrder())
                    .skip(backup.keep())
                    .toList()
                    .forEach(Folders::delete);
        } catch (IOException e) {
            throw ReplicationException.stop("can't list the older backups in " + backup.folder() + ": " + e, e);
        }
    }
}
