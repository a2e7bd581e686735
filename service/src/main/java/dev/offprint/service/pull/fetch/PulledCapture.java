package dev.offprint.service.pull.fetch;

import dev.offprint.core.Lifetime;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.LogSink;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Name;
import dev.offprint.service.pull.wire.Question;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A subscription at a distributor elsewhere, which keeps the log for this store as a publisher's slot would. */
final class PulledCapture implements Capture {
    private static final Duration POLL = Duration.ofMillis(50);

    private final PulledPublisher publisher;

    /** The place that someone here waits for, which is therefore stored as soon as it is reached. */
    private final AtomicLong awaited = new AtomicLong();

    /** What was last to be captured. Only a start makes a subscription, so that no widening undoes a drop there. */
    private volatile List<Demand> wanted = List.of();

    PulledCapture(PulledPublisher publisher) {
        this.publisher = publisher;
    }

    @Override
    public List<Finding> check(Collection<Demand> demands) {
        return publisher.findings(question(Question.OfTables.Verb.CHECK, demands));
    }

    @Override
    public List<String> script(Collection<Demand> demands) {
        return List.of();
    }

    @Override
    public void widen(Collection<Demand> demands) {
        wanted = List.copyOf(demands);
        publisher.tell(question(Question.OfTables.Verb.WIDEN, demands));
    }

    private static Question question(Question.OfTables.Verb verb, Collection<Demand> demands) {
        return new Question.OfTables(verb, List.copyOf(demands));
    }

    @Override
    public void narrow(Collection<Name> kept) {
        publisher.tell(Question.OfTables.of(Question.OfTables.Verb.NARROW, kept));
    }

    @Override
    public Bookmark start(Lifetime lifetime) {
        awaited.set(0);
        return publisher.ask(question(Question.OfTables.Verb.START, wanted), Bookmark.class);
    }

    @Override
    public Bounds bounds(Bookmark stored) {
        return publisher.ask(new Question.OfLog(Question.OfLog.Verb.BOUNDS, stored), Bounds.class);
    }

    /** A snapshot may be ahead of the distributor's store. */
    @Override
    public long horizon(Bookmark stored, Bounds bounds) {
        return Long.MAX_VALUE;
    }

    @Override
    public void watch() {
        // The distributor does.
    }

    @Override
    public long mark() {
        long mark = publisher.ask(new Question.Plain(Question.Plain.Verb.MARK), Long.class);
        awaited.accumulateAndGet(mark, Math::max);
        return mark;
    }

    @Override
    public boolean hasUnreadChanges(Bookmark stored) {
        return publisher.ask(new Question.OfLog(Question.OfLog.Verb.NEWS, stored), Boolean.class);
    }

    @Override
    public Snapshot snapshot(Collection<Name> tables, Lifetime lifetime) {
        Snapshot snapshot = PulledSnapshot.take(
                publisher.line(), Question.OfTables.of(Question.OfTables.Verb.SNAPSHOT, tables), lifetime);
        awaited.accumulateAndGet(snapshot.place(), Math::max);
        return snapshot;
    }

    @Override
    public void read(Bookmark stored, LogSink sink, Lifetime lifetime) {
        try (Answer answer = publisher.line().call(new Question.OfLog(Question.OfLog.Verb.READ, stored), lifetime)) {
            Inflow inflow = new Inflow(stored, sink);
            long acknowledged = stored.place();
            while (true) {
                if (answer.isReady(inflow.isSettled() ? POLL : Duration.ZERO)) {
                    answer.records().next(inflow);
                } else {
                    inflow.settle(awaited.get());
                }
                if (sink.durable() > acknowledged) {
                    acknowledged = sink.durable();
                    answer.acknowledge(acknowledged);
                }
            }
        }
    }

    @Override
    public void stop() {
        publisher.tell(new Question.Plain(Question.Plain.Verb.STOP));
    }

    @Override
    public String removal(String lostStoreId) {
        return "offprint drop SUBSCRIPTION, by the name that `offprint status` shows at the distributor";
    }

    @Override
    public void remove(String storeId) {
        publisher.tell(new Question.Release(publisher.puller(storeId)));
    }
}
