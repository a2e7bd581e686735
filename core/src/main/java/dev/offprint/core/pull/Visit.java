package dev.offprint.core.pull;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Publication;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.feed.Source;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Transaction;
import dev.offprint.core.store.StoredLog;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a puller can ask over one link: a publisher's and a capture's questions, about articles by the names that they
 * arrive under. Names that aren't articles are passed over, as those of tables that don't exist. Safe for any thread.
 */
public final class Visit {
    private static final Logger LOG = LoggerFactory.getLogger(Visit.class);
    private static final String READING = "reading";

    private final Outlets outlets;
    private final Outlet outlet;
    private final Puller puller;
    private final Articles articles;
    private final AtomicReference<String> said = new AtomicReference<>("");
    private boolean left;

    Visit(Outlets outlets, Outlet outlet, Puller puller, Supplier<Publication> allowed) {
        this.outlets = outlets;
        this.outlet = outlet;
        this.puller = puller;
        articles = new Articles(outlet, allowed);
    }

    /** Fails if the subscription is another login's. */
    public void admit() {
        outlet.admit(puller);
    }

    /** Does some work, whose failure is for the distributor's log. The puller gets it veiled. */
    public void discreetly(Runnable work, Lifetime lifetime) {
        discreetly(work, failure -> {}, lifetime);
    }

    /** The same for a step of copying, at which the puller stops, so that the status says why until the step succeeds. */
    public void copying(String step, Runnable work, Lifetime lifetime) {
        discreetly(
                work,
                failure -> {
                    if (!failure.isTransient() && !Refusal.isBehind(failure)) {
                        outlet.presence().failed(step, failure);
                    }
                },
                lifetime);
        outlet.presence().succeeded(step);
    }

    private void discreetly(Runnable work, Consumer<ReplicationException> failed, Lifetime lifetime) {
        try {
            work.run();
        } catch (RuntimeException | OutOfMemoryError thrown) {
            ReplicationException failure = ReplicationException.of(thrown);
            if (!lifetime.hasEnded() && failure.kind() != ReplicationException.Kind.BUSY) {
                if (!failure.message().equals(said.getAndSet(failure.message()))) {
                    LOG.warn("server {} pulls {}: {}", puller.server(), puller.publication(), failure.message());
                    LOG.debug("a pull failed", thrown);
                }
                failed.accept(failure);
            }
            throw Refusal.veiled(failure);
        }
    }

    /** By the store where it can say, so that a backlog flows while the publisher is down. */
    public String identity() {
        Source source = articles.source();
        return outlet.extent(source).map(log -> log.head().publisher()).orElseGet(source::identity);
    }

    public String instance() {
        return articles.source().instance();
    }

    public void look() {
        articles.source().look();
    }

    /** Nobody else looks at a publisher that has no subscription. */
    public Inventory inventory() {
        if (outlet.terms().isEmpty()) {
            articles.source().forgetInventory();
        }
        return articles.inventory();
    }

    public List<Table> describe(List<Name> arrivals) {
        return articles.cuts(arrivals).stream().map(Likeness::table).toList();
    }

    public void checkReading(List<Name> arrivals) {
        Finding.refuseProblems(articles.source().publisher().checkReading(Articles.tables(articles.named(arrivals))));
    }

    public void check(List<Demand> asked) {
        Finding.refuseProblems(articles.source().capture().check(demands(articles.cuts(Demand.tables(asked)), asked)));
    }

    /** Of all that a puller asks, only whether it needs whole old rows counts. */
    private static List<Demand> demands(List<Cut> cuts, List<Demand> asked) {
        Set<Name> withOldRows =
                asked.stream().filter(Demand::oldRows).map(Demand::table).collect(Collectors.toSet());
        return cuts.stream()
                .map(cut -> new Demand(
                        cut.source().name(),
                        cut.demand().columns(),
                        cut.demand().oldRows() || withOldRows.contains(cut.arrival())))
                .toList();
    }

    /** Captures articles for a subscription that has started, and otherwise does nothing. */
    public void widen(List<Demand> asked, Lifetime lifetime) {
        Source source = articles.source();
        if (outlet.terms()
                .filter(terms -> terms.start() != null && terms.publisher().equals(source.name()))
                .isPresent()) {
            try {
                capture(source, cutsOf(asked), asked, lifetime);
            } finally {
                // Its own place pins the store.
                source.releaseSnapshots(outlet.agent());
            }
        }
    }

    /** Begins the puller's log with some articles. It makes the subscription if there is none, whose name is then told. */
    public Capture.Bookmark start(List<Demand> asked, Consumer<String> made, Lifetime lifetime) {
        Source source = articles.source();
        List<Cut> cuts = cutsOf(asked);
        boolean isNew = outlet.terms().isEmpty();
        String subscription = outlet.subscribe(puller, source).subscription();
        if (isNew) {
            made.accept(subscription);
            articles.warnings().forEach(warning -> LOG.warn("{}: {}", subscription, warning.text()));
        }
        source.forgetLostLog();
        capture(source, cuts, asked, lifetime);
        outlets.subscribed();
        source.forgetPosition(outlet.agent());
        return outlet.start(source);
    }

    private List<Cut> cutsOf(List<Demand> asked) {
        List<Cut> cuts = articles.cuts(Demand.tables(asked));
        if (cuts.isEmpty()) {
            throw Refusal.busy("the publication has none of those articles now");
        }
        return cuts;
    }

    private void capture(Source source, List<Cut> cuts, List<Demand> asked, Lifetime lifetime) {
        outlet.claim(source, cuts);
        try (Lifetime working = outlet.working(lifetime)) {
            source.prepare(outlet.agent(), demands(cuts, asked), working);
        }
    }

    public void narrow(List<Name> kept) {
        Source source = articles.source();
        outlet.terms().ifPresent(terms -> {
            Set<Name> tables = new HashSet<>(Articles.tables(articles.named(kept)));
            outlet.members().keep(Set.copyOf(kept)::contains);
            outlet.members().all().forEach(member -> tables.add(member.article().table()));
            source.unclaim(terms.subscription(), tables);
        });
    }

    public Capture.Bounds bounds(Capture.Bookmark stored) {
        Source source = articles.source();
        Outlet.Terms terms = outlet.started(source);
        String[] known = stored.text().split(" ", -1);
        if (!known[0].equals(terms.id())) {
            throw Refusal.lost("the subscription was dropped there, and made anew");
        } else if (known.length != 2
                || !known[1].matches("\\d{1,18}")
                || Long.parseLong(known[1]) > terms.revision()
                || source.isAhead(outlet.agent(), stored.place())) {
            throw Refusal.lost("its store is older than the one last pulled from");
        }
        StoredLog.Extent log = outlet.extent(source).orElseThrow();
        return new Capture.Bounds(
                "the distributor's store", log.floor(), log.head().place());
    }

    public long mark() {
        Source source = articles.source();
        var unused = outlet.started(source);
        long mark = source.capture().mark();
        source.need(mark);
        return mark;
    }

    /** Whether anything that was committed before the call is yet to be pulled. */
    public boolean hasNews(Capture.Bookmark stored, Lifetime lifetime) {
        Source source = articles.source();
        source.look();
        lifetime.await(source.stored(mark()));
        Map<Name, Inventory.Published> offered = articles.review();
        if (bounds(stored).released() > stored.place()
                || outlet.members().all().stream()
                        .anyMatch(member -> !member.isActive()
                                && offered.containsKey(member.article().arrival()))) {
            return true;
        }

        Feed.Reader reader = source.read(stored.place());
        for (Transaction next = reader.peek(); next != null; next = reader.peek()) {
            lifetime.check();
            if (next.changes().stream()
                    .flatMap(change -> change.reached().stream())
                    .anyMatch(table -> outlet.members().of(table).stream().anyMatch(Member::isActive))) {
                return true;
            }
            reader.advance();
        }
        return false;
    }

    /** A snapshot after which the log has every change of its articles. It ends with the lifetime. */
    public CutSnapshot snapshot(List<Name> arrivals, Lifetime lifetime) {
        outlets.admitSnapshot(puller, lifetime);
        Source source = articles.source();
        List<Cut> cuts = articles.cuts(arrivals);
        outlet.enlist(source, cuts);
        // The publication may have been edited since the cuts were made.
        articles.retireOutdated();
        Lifetime working = outlet.working(lifetime);
        working.onEnd(outlet.presence().snapshotting()::close);
        CutSnapshot snapshot = cut(cuts, tables -> source.view(tables, working));
        source.need(snapshot.place());
        return snapshot;
    }

    /** A snapshot at no place in the log, which needs no subscription. */
    public CutSnapshot detachedSnapshot(List<Name> arrivals, Lifetime lifetime) {
        outlets.admitSnapshot(puller, lifetime);
        Publisher publisher = articles.source().publisher();
        return cut(articles.cuts(arrivals), tables -> publisher.detachedSnapshot(tables, lifetime));
    }

    private CutSnapshot cut(List<Cut> planned, Function<List<Name>, Snapshot> taking) {
        List<Inventory.Published> published =
                planned.stream().map(Likeness::article).toList();
        if (published.isEmpty()) {
            throw Refusal.busy("the publication has none of those articles now");
        }
        Snapshot snapshot = taking.apply(Articles.tables(published));
        List<Cut> cuts = articles.cuts(published, snapshot.tables(), new ArrayList<>());
        if (cuts.size() != planned.size()
                || !IntStream.range(0, cuts.size()).allMatch(i -> Likeness.cutAlike(cuts.get(i), planned.get(i)))) {
            snapshot.close();
            throw Refusal.busy("a table was altered as its snapshot began");
        }
        return new CutSnapshot(snapshot, cuts, articles);
    }

    /** Gives the transactions after a bookmark, until the lifetime ends or something fails. */
    public void read(Capture.Bookmark stored, Outflow out, Consumer<Tap> opened, Lifetime lifetime) {
        outlet.presence().engage();
        discreetly(
                () -> open(stored, opened, lifetime)
                        .run(out, () -> outlet.presence().succeeded(READING)),
                failure -> outlet.presence().failed(READING, failure),
                lifetime);
    }

    private Tap open(Capture.Bookmark stored, Consumer<Tap> opened, Lifetime lifetime) {
        Source source = articles.source();
        if (stored.place() > bounds(stored).end()) {
            throw Refusal.lost("its store is older than the one last pulled from");
        }
        Lifetime reading = outlet.reading(lifetime);
        reading.onEnd(outlet.presence().reading()::close);
        // The pin goes first, since a puller that was restored from a backup moves it back.
        outlet.acknowledge(source, stored.place(), null, reading);
        if (stored.place() < bounds(stored).released()) {
            throw Refusal.lost("it no longer has the changes after " + Position.format(stored.place()));
        }
        Tap tap = new Tap(outlet, articles, source, stored.place(), reading);
        opened.accept(tap);
        return tap;
    }

    /** Writes the status. It is called about twice a second. */
    public synchronized void attend(long heardMillis) {
        if (!left) {
            outlet.attend(heardMillis);
        }
    }

    /** With no cause, the puller has left of its own accord. */
    public synchronized void leave(long heardMillis, @Nullable String cause) {
        left = true;
        if (outlets.leave(outlet)) {
            outlet.leave(heardMillis, cause);
        }
    }

    /** For a distributor that is ending, whose status stays as it was. */
    public synchronized void abandon() {
        left = true;
        var unused = outlets.leave(outlet);
    }
}
