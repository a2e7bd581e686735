package dev.offprint.core.validate;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.Halt;
import dev.offprint.core.apply.Standstill;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.snapshot.Holdings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Has an agent's tables meet a snapshot of their publisher, as often as some work takes. For one thread. */
public final class Meetings {
    private static final int MOST_SETBACKS = 12;
    private static final Duration FIRST_LAG = Duration.ofSeconds(1);
    private static final Duration FIRST_REST = Duration.ofMillis(100);

    /** The agent whose tables they are. */
    public interface Host {
        /** Waits until it has all that is committed, or has stopped. */
        void catchUp();

        Standstill reach(Halt halt);
    }

    private final Host host;
    private final AgentId agent;
    private final List<Subscription> subscriptions;
    private final Path folder;
    private final Lifetime lifetime;
    private int setbacks;

    /**
     * @param subscriptions all of the agent's
     * @param folder where rows wait that don't fit in memory
     */
    public Meetings(Host host, AgentId agent, List<Subscription> subscriptions, Path folder, Lifetime lifetime) {
        this.host = host;
        this.agent = agent;
        this.subscriptions = subscriptions;
        this.folder = folder;
        this.lifetime = lifetime;
    }

    AgentId agent() {
        return agent;
    }

    Subscription subscriptionOf(Copy copy) {
        return subscriptions.stream()
                .filter(each -> each.name().equals(copy.subscription()))
                .findFirst()
                .orElseThrow();
    }

    void catchUp() {
        host.catchUp();
    }

    /** The subscriber's copies as they are now. */
    List<Copy> copies() {
        try (Subscriber subscriber = connect(lifetime)) {
            return subscriber.ledger().copies();
        }
    }

    /**
     * Runs the work in a session of its own. The agent stands until that ends, or, if the work only reads, until the subscriber has a snapshot to keep.
     */
    void hold(Predicate<Copy> wanted, boolean writes, BiConsumer<Comparing, Halt> work) {
        Lifetime meeting = lifetime.child();
        try {
            Halt halt = new Halt(wanted, FIRST_LAG.multipliedBy(1L + setbacks), meeting);
            Standstill standstill = host.reach(halt);
            try (Subscriber subscriber = connect(meeting)) {
                if (writes) {
                    subscriber.beginRepair();
                } else if (subscriber.beginSnapshot()) {
                    halt.release();
                }
                if (standstill.position() != null
                        && !subscriber.ledger().position(agent).equals(Optional.of(standstill.position()))) {
                    throw ReplicationException.busy("the position at the subscriber moved while its agent stood");
                }
                work.accept(
                        new Comparing(standstill, subscriber, new Holdings(agent, subscriber), folder, meeting), halt);
            }
        } catch (ReplicationException e) {
            throw meeting.hasEnded() && !lifetime.hasEnded() ? ReplicationException.busy("its agent was stopped") : e;
        } finally {
            meeting.close();
        }
    }

    private Subscriber connect(Lifetime session) {
        Server server = subscriptions.get(0).server();
        return Engines.subscriber(server, session);
    }

    /** Rests before another try, or returns false if there have been enough since the last progress. */
    boolean mayTryAgain() {
        lifetime.check();
        return ++setbacks <= MOST_SETBACKS && lifetime.sleep(FIRST_REST.multipliedBy((long) setbacks * setbacks / 2));
    }

    void progressed() {
        setbacks = 0;
    }
}
