package dev.offprint.broker.transport;

import dev.offprint.broker.plan.Route;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Worker;
import dev.offprint.core.apply.Doorbell;
import dev.offprint.core.config.SnapshotSettings;
import dev.offprint.core.distributor.Registration;
import dev.offprint.core.distributor.Registry;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.feed.SnapshotReader;
import dev.offprint.core.feed.Source;
import dev.offprint.core.feed.Tenant;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers one route's messages, through one connection to their target.
 *
 * <p>It follows the source's log in the store, and commits its position with the messages. A row stays in the outbox
 * until it has arrived, so no loss of the log, the store or the key loses a message: where there is no position to go
 * on from, the courier takes a new one, and first delivers what the outbox holds. The target knows repeats by their
 * sequence numbers.
 */
public final class Courier implements AutoCloseable {
    /** The name under which outboxes are claimed, which no subscription can have. */
    public static final String CLAIM = ">broker";

    private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
    private static final Duration REVIEW_EVERY = Duration.ofSeconds(1);
    private static final Duration SWEEP_EVERY = Duration.ofMillis(100);

    /** Says that the store can't give what comes next. */
    private static final class Lost extends RuntimeException {
        Lost(String cause) {
            super(cause, null, false, false);
        }
    }

    private final Route route;
    private final Tenant.Host host;
    private final Seal seal;
    private final Function<Lifetime, Inbox> inboxes;
    private final Source source;
    private final Outbox outbox;
    private final Lifetime lifetime;
    private final Doorbell bell = new Doorbell();

    /** It connects only when it is put to work. */
    public Courier(Route route, Tenant.Host host, Seal seal, Function<Lifetime, Inbox> inboxes, Lifetime parent) {
        this.inboxes = inboxes;
        this.route = route;
        this.host = host;
        this.seal = seal;
        lifetime = parent.child();
        source = host.sources().apply(route.from());
        outbox = Outbox.of(route, lifetime);
        lifetime.onEnd(source.onChange(bell::ring)::close);
    }

    /** Delivers all that was committed before the call. */
    public void catchUp() {
        recovering(leg -> {
            source.startReading();
            // What the store has goes first, in case the source is down.
            leg.deliverUpTo(source.head());
            leg.deliverUpTo(source.mark());
            leg.sweeper.sweep(leg.passed);
            leg.review();
            outbox.explain("");
        });
    }

    /** Delivers until it fails or is closed, and says so whenever it is well and after each delivery. */
    public void follow(Runnable well, Runnable delivered) {
        recovering(leg -> {
            Worker sweeping = new Worker("sweeping " + route, Worker.Patience.FOR_EVER, lifetime);
            sweeping.start(attempt -> {
                outbox.explain("");
                sweeping.recovered();
                while (attempt.sleep(SWEEP_EVERY)) {
                    leg.sweeper.sweep(leg.committed);
                }
            });
            try {
                for (long reviewed = System.nanoTime(); ; lifetime.check()) {
                    if (leg.step(Long.MAX_VALUE)) {
                        delivered.run();
                    } else {
                        leg.await();
                    }
                    if (System.nanoTime() - reviewed > REVIEW_EVERY.toNanos()) {
                        leg.review();
                        if (sweeping.hasFailed()) {
                            lifetime.await(sweeping.done());
                        }
                        well.run();
                        reviewed = System.nanoTime();
                    }
                }
            } finally {
                sweeping.stop();
            }
        });
    }

    /** Puts the reason for a failure in the source's transmission view, if the source can be reached. */
    public void explain(String trouble) {
        outbox.explainIfPossible(trouble);
    }

    private void recovering(Consumer<Leg> work) {
        for (boolean lost = false; ; lost = true) {
            try (Inbox inbox = inboxes.apply(lifetime)) {
                work.accept(resume(inbox, lost));
                return;
            } catch (Lost e) {
                LOG.warn("{}: {}; reading the outbox again", route, e.getMessage());
            } catch (ReplicationException e) {
                // A subscription's log is its user's to give up, since the cause may be a wrong URL.
                if (e.kind() != ReplicationException.Kind.LOG_LOST || hasSubscriptions()) {
                    throw e;
                }
                LOG.warn("{}: the log of server \"{}\" was lost; reading the outbox again", route, route.from());
                synchronized (source) {
                    source.forgetLostLog();
                }
            }
            lifetime.sleep(SWEEP_EVERY);
            lifetime.check();
        }
    }

    private boolean hasSubscriptions() {
        return Registry.in(host.store().catalog()).subscriptions().all().values().stream()
                .anyMatch(each -> each.readsLog()
                        && each.publisher().equals(route.from().name())
                        && each.mode() != Registration.Mode.DROPPED);
    }

    private Leg resume(Inbox inbox, boolean lost) {
        Optional<Inbox.Delivered> last = inbox.delivered();
        Position position = last.filter(
                        found -> !lost && found.store().equals(host.store().id()))
                .map(Inbox.Delivered::position)
                .filter(found -> source.gapFor(route.agent(), found).isEmpty()
                        && source.covers(OutboxRow.TABLE, found.place())
                        && source.keptAfter(route.agent()).isPresent())
                .orElseGet(() -> reread(inbox, last));
        long swept = Math.min(position.place(), source.keptAfter(route.agent()).orElseThrow());
        source.acknowledge(route.agent(), swept);
        source.releaseSnapshots(route.agent());
        return new Leg(inbox, position, new Sweeper(outbox, source, swept, lifetime));
    }

    private Position reread(Inbox inbox, Optional<Inbox.Delivered> last) {
        List<Demand> demands = List.of(OutboxRow.DEMAND);
        Finding.refuseProblems(source.capture().check(demands));
        source.claim(CLAIM, demands);
        Position position;
        try (SnapshotReader snapshot = source.snapshot(
                route.agent(),
                new SnapshotReader.Order(
                        demands, SnapshotSettings.usual(host.configuration().data()), false),
                lifetime)) {
            position = snapshot.position();
        }
        outbox.awaitSenders(lifetime);
        long lastId = outbox.span().newest();
        for (Outbox.Page page = outbox.oldest(lastId); !page.ids().isEmpty(); page = outbox.oldest(lastId)) {
            for (Parcel parcel : page.parcels()) {
                inbox.add(parcel, page.place());
            }
            inbox.commit(null);
            var unused = outbox.delete(page.ids(), List.of());
        }
        AgentId id = new AgentId(host.store().id(), route.agent());
        // Nothing reads a lost store's log any more, and it would fill the server's disk.
        last.filter(found -> id.succeeds(new AgentId(found.store(), route.agent())))
                .ifPresent(found -> source.capture().remove(found.store()));
        source.acknowledge(route.agent(), position.place());
        inbox.commit(new Inbox.Delivered(id.store(), position));
        source.forgetPosition(route.agent());
        return position;
    }

    /** An unbroken reading of the store. */
    private final class Leg {
        final Inbox inbox;
        final Position start;
        final Sweeper sweeper;
        final Feed.Reader reader;
        long passed;
        volatile long committed;

        Leg(Inbox inbox, Position start, Sweeper sweeper) {
            this.inbox = inbox;
            this.start = start;
            this.sweeper = sweeper;
            reader = source.read(start.place());
            passed = start.place();
            committed = passed;
        }

        void deliverUpTo(long place) {
            source.need(place);
            while (true) {
                lifetime.check();
                long head = source.head();
                if (!step(place)) {
                    if (head >= place) {
                        commit();
                        return;
                    }
                    await();
                }
            }
        }

        /** Delivers whole transactions, in one. False if none was waiting. */
        boolean step(long limit) {
            long began = System.nanoTime();
            boolean any = false;
            boolean added = false;
            for (Transaction next = reader.peek(); next != null && next.place() <= limit; next = reader.peek()) {
                for (Change change : next.changes()) {
                    added |= add(change, next.place());
                }
                any = true;
                reader.advance();
                if (next.complete()) {
                    passed = next.place();
                    if (System.nanoTime() - began > SWEEP_EVERY.toNanos()) {
                        break;
                    }
                }
            }
            if (added) {
                commit();
            }
            return any;
        }

        private boolean add(Change change, long place) {
            if (change.table().equals(OutboxRow.TABLE)
                    && (change instanceof Change.Stale
                            || change instanceof Change.Gap
                            || change instanceof Change.Dropped)) {
                throw new Lost("the log may lack rows of the outbox");
            }
            Optional<OutboxRow> row = OutboxRow.insertedBy(change).filter(each -> each.isFor(route.to()));
            row.ifPresent(each -> inbox.add(
                    each.open(seal).orElseThrow(() -> new Lost("the store has them under a key that is gone")), place));
            return row.isPresent();
        }

        void commit() {
            refuseGap();
            if (passed > committed) {
                inbox.commit(new Inbox.Delivered(host.store().id(), start.at(passed)));
                committed = passed;
            }
        }

        /** Records what was only passed over, which isn't worth a commit for each transaction. */
        void review() {
            commit();
            inbox.forget(sweeper.swept());
        }

        void await() {
            refuseGap();
            source.checkAlive();
            bell.await(REVIEW_EVERY);
        }

        private void refuseGap() {
            if (source.gapAfter(start.at(committed)).isPresent()) {
                throw new Lost("the log was begun anew");
            }
        }
    }

    @Override
    public void close() {
        lifetime.close();
    }
}
