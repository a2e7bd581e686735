package dev.offprint.service.pull.serve;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.cluster.Duty;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Publication;
import dev.offprint.core.distributor.Registration;
import dev.offprint.core.distributor.Registry;
import dev.offprint.core.distributor.Request;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.model.Name;
import dev.offprint.core.pull.CutSnapshot;
import dev.offprint.core.pull.Outlets;
import dev.offprint.core.pull.Puller;
import dev.offprint.core.pull.Refusal;
import dev.offprint.core.pull.Visit;
import dev.offprint.service.Requests;
import dev.offprint.service.access.Audit;
import dev.offprint.service.access.Caller;
import dev.offprint.service.config.Settings;
import dev.offprint.service.operations.Office;
import dev.offprint.service.pull.wire.Question;
import dev.offprint.service.pull.wire.RecordWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Answers the questions of one link, each by the settings and the login as they are then. Safe for any thread. */
final class Answering {
    private final Office office;
    private final Supplier<Caller> caller;
    private final Outlets outlets;
    private final Puller puller;
    private final Visit visit;
    private final Map<Integer, CutSnapshot> snapshots = new ConcurrentHashMap<>();
    private volatile Pass pass;

    Answering(Office office, Supplier<Caller> caller, Question.Hello hello) {
        this.office = office;
        this.caller = caller;
        outlets = office.monitor().orElseThrow().running().outlets();
        pass = Pass.of(caller.get(), office.settings(), hello.server());
        puller = puller(hello.puller(), hello.publication());
        visit = outlets.visit(puller, this::publication);
    }

    /** In a cluster, the node that has it serves the publication's pullers. */
    static Optional<Duty> duty(Settings settings, String publication) {
        return Optional.ofNullable(settings.configuration().publications().get(publication))
                .map(found -> Duty.publisher(found.server().name()));
    }

    private Puller puller(String id, String publication) {
        if (!id.matches("\\w{0,32}") || !publication.matches("[^\\p{Cntrl}>]{0,100}")) {
            throw Refusal.stop("that is no name of a publication or of a store");
        }
        return new Puller(pass.server(), pass.caller().name(), id, publication);
    }

    Visit visit() {
        return visit;
    }

    void attend(long heardMillis) {
        try {
            visit.attend(heardMillis);
        } catch (ReplicationException e) {
            // The store is busy, and the status is written again in a moment.
            if (!e.isTransient()) {
                throw e;
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // It is asked for each row.
    private Pass pass() {
        Pass known = pass;
        if (known.caller() != caller.get() || known.settings() != office.settings()) {
            known = Pass.of(caller.get(), office.settings(), known.server());
            pass = known;
        }
        return known;
    }

    private Publication publication() {
        return pass().publication(puller.publication());
    }

    void answer(Question question, Reply reply) {
        // Another login may have made the subscription since this link began.
        visit.admit();
        if (question instanceof Question.Plain plain) {
            visit.discreetly(() -> plain(plain.verb(), reply), reply.lifetime());
        } else if (question instanceof Question.OfTables tables) {
            visit.copying(tables.verb().name(), () -> ofTables(tables, reply), reply.lifetime());
            hold(reply);
        } else if (question instanceof Question.OfLog log) {
            ofLog(log, reply);
        } else if (question instanceof Question.Rows rows) {
            CutSnapshot snapshot = Optional.ofNullable(snapshots.get(rows.snapshot()))
                    .orElseThrow(() -> Refusal.busy("the snapshot has ended"));
            visit.copying(
                    "rows of " + (snapshot.has(rows.table()) ? rows.table() : "no article"),
                    () -> snapshot.read(rows.table(), reply.out()::row, reply.lifetime()),
                    reply.lifetime());
        } else if (question instanceof Question.Release release) {
            visit.discreetly(() -> release(release.puller(), reply.lifetime()), reply.lifetime());
        }
    }

    private void plain(Question.Plain.Verb verb, Reply reply) {
        RecordWriter out = reply.out();
        switch (verb) {
            case PUBLICATIONS -> pass().publications().forEach(out::document);
            case IDENTITY -> out.document(visit.identity());
            case INSTANCE -> out.document(visit.instance());
            case LOOK -> visit.look();

            case MARK -> out.document(visit.mark());
            case STOP -> stop(reply.lifetime());
            case INVENTORY -> {
                Inventory inventory = visit.inventory();
                Map<Name, Publisher.Candidate> candidates = inventory.candidates().stream()
                        .collect(Collectors.toMap(Publisher.Candidate::name, each -> each));
                out.document(inventory.defaultSchema());
                inventory
                        .definitions()
                        .forEach((table, definition) -> out.document(new Question.Listed(
                                table,
                                candidates.get(table),
                                definition,
                                inventory.required().contains(table))));
            }
        }
    }

    private void ofTables(Question.OfTables question, Reply reply) {
        List<Name> tables = Demand.tables(question.demands());
        switch (question.verb()) {
            case DESCRIBE -> visit.describe(tables).forEach(reply.out()::document);
            case CHECK -> visit.check(question.demands());
            case CHECK_READING -> visit.checkReading(tables);
            case NARROW -> visit.narrow(tables);
            case WIDEN -> visit.widen(question.demands(), reply.lifetime());
            case START ->
                reply.out()
                        .document(visit.start(
                                question.demands(), name -> audit("make pull subscription " + name), reply.lifetime()));
            case SNAPSHOT -> snapshots.put(reply.number(), visit.snapshot(tables, reply.lifetime()));
            case DETACHED_SNAPSHOT -> snapshots.put(reply.number(), visit.detachedSnapshot(tables, reply.lifetime()));
        }
    }

    /** Keeps a call's snapshot, if it took one, until the puller ends the call. */
    private void hold(Reply reply) {
        try (CutSnapshot snapshot = snapshots.get(reply.number())) {
            if (snapshot != null) {
                List<CutSnapshot.Part> parts = snapshot.parts();
                reply.out().document(new Question.Taken(snapshot.place(), parts.size()));
                parts.forEach(reply.out()::document);
                reply.out().flush();
                reply.lifetime().await(new CompletableFuture<>());
            }
        } finally {
            snapshots.remove(reply.number());
        }
    }

    private void ofLog(Question.OfLog question, Reply reply) {
        Capture.Bookmark stored = question.stored();
        if (question.verb() == Question.OfLog.Verb.READ) {
            visit.read(stored, reply.out(), reply::follow, reply.lifetime());
        } else {
            visit.discreetly(
                    () -> reply.out()
                            .document(
                                    question.verb() == Question.OfLog.Verb.BOUNDS
                                            ? visit.bounds(stored)
                                            : visit.hasNews(stored, reply.lifetime())),
                    reply.lifetime());
        }
    }

    private void stop(Lifetime lifetime) {
        String publisher = publication().server().name();
        Optional<String> name = outlets.subscription(puller);
        if (name.flatMap(Registry.in(office.store().catalog()).subscriptions()::get)
                .filter(known -> known.mode() != Registration.Mode.DROPPING
                        && known.publisher().equals(publisher))
                .isPresent()) {
            audit("reinitialize pull subscription " + name.get());
            var unused = Requests.steer(
                    pass().settings().configuration(), Request.to(Request.Verb.RELEASE_LOG, name.get()), lifetime);
        } else {
            // Half dropped, or of a publication that has moved, it can't begin again where it is.
            release(puller.id(), lifetime);
        }
    }

    /** It takes no right to the publication, which may be gone or hidden by now. */
    private void release(String id, Lifetime lifetime) {
        Configuration configuration = pass().settings().configuration();
        outlets.subscription(puller(id, puller.publication())).ifPresent(name -> {
            audit("drop pull subscription " + name);
            var unused = Requests.steer(configuration, Request.to(Request.Verb.FORGET, name), lifetime);
        });
    }

    private void audit(String action) {
        new Audit(office.store().catalog()).note(puller.login(), action);
    }
}
