package dev.offprint.broker.link;

import dev.offprint.broker.plan.Route;
import dev.offprint.broker.transport.DatabaseInbox;
import dev.offprint.broker.transport.Inbox;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Unloads another distributor's consignments into a database. Safe for any thread. */
public final class Dock {
    /** How long a catching up waits for a peer that has messages and offers none. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Route route;
    private final Runnable arrived;
    private final Lifetime lifetime;
    private @Nullable Inbox inbox;

    /** Its connection ends with the lifetime. */
    public Dock(Route route, Runnable arrived, Lifetime lifetime) {
        this.route = route;
        this.arrived = arrived;
        this.lifetime = lifetime;
    }

    public synchronized Consignment.Receipt unload(Consignment consignment) {
        try {
            Inbox open = inbox == null ? new DatabaseInbox(route, DatabaseInbox.Trust.NONE, lifetime) : inbox;
            inbox = open;
            if (Objects.equals(open.delivered().orElse(null), consignment.after())) {
                consignment.parcels().forEach(parcel -> open.add(parcel, consignment.place()));
                open.commit(consignment.delivered());
                arrived.run();
                open.forget(consignment.swept());
            }
            return new Consignment.Receipt(open.delivered().orElse(null), null);
        } catch (ReplicationException e) {
            Optional.ofNullable(inbox).ifPresent(Inbox::close);
            inbox = null;
            return new Consignment.Receipt(null, e.message());
        }
    }

    /** Fetches and unloads until the lifetime ends, and says so after each request. */
    public void keepFetching(Peer.Line line, Runnable well) {
        for (Consignment.Answer answer = null; ; lifetime.check()) {
            answer = answer(line.fetch(answer, false));
            well.run();
        }
    }

    /** Fetches all that the peer's outbox had at the call. */
    public void catchUp(Peer.Line line) {
        Consignment.Offer offer = line.fetch(null, true);
        long newest = offer.newest();
        long moved = System.nanoTime();
        while (offer.consignment() != null || (offer.oldest() != 0 && offer.oldest() <= newest)) {
            Consignment.Answer answer = answer(offer);
            boolean done = offer.oldest() == 0 || offer.oldest() > newest;
            offer = line.fetch(answer, true);
            if (answer != null && answer.receipt().failure() != null) {
                throw ReplicationException.stop(answer.receipt().failure());
            } else if (done) {
                return;
            } else if (answer != null) {
                moved = System.nanoTime();
            } else if (System.nanoTime() - moved > PATIENCE.toNanos()) {
                throw ReplicationException.stop(
                        "they wait at their distributor, which hands none over; `offprint queues` there says why");
            }
        }
    }

    private Consignment.@Nullable Answer answer(Consignment.Offer offer) {
        Consignment consignment = offer.consignment();
        return consignment == null ? null : new Consignment.Answer(offer.id(), unload(consignment));
    }
}
