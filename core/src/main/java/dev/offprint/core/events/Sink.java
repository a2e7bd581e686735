package dev.offprint.core.events;

import dev.offprint.core.Ids;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Finding;
import java.util.List;
import java.util.Optional;

/**
 * Takes one subscription's events, in order, on one thread. Those that were added belong to one transaction, which
 * {@link #commit} makes durable together with the progress; closing without that undoes them. After any failure it is closed.
 */
public interface Sink extends AutoCloseable {
    /**
     * Whose sink it is.
     *
     * @param publisher the server that the changes are of
     */
    record Order(AgentId agent, String subscription, Server server, Deliver deliver, Server publisher) {
        public static Order of(String store, Subscription subscription) {
            return new Order(
                    new AgentId(store, subscription.agent()),
                    subscription.name(),
                    subscription.server(),
                    subscription.deliver(),
                    subscription.publisher());
        }

        /** What a sink that writes to a database adds to the route, so that its own writes never come back to it. */
        public String mark() {
            return MARK + Ids.of(agent.store(), agent.name());
        }
    }

    /** Says that another distributor has taken the sink over. It isn't tried again, which would take it back. */
    final class Fenced extends RuntimeException {
        public Fenced(String message) {
            super(message, null, false, false);
        }
    }

    String MARK = "sink ";

    /** What was last committed, perhaps from another store. It changes nothing, and disturbs nobody. */
    Optional<Progress> peek();

    /** What stands in the way of delivering these articles, and what {@link #prepare} would create. It changes nothing. */
    List<Finding> check(String defaultSchema, List<Cut> articles);

    /** Takes the sink over, so that no earlier holder can commit, and returns what was last committed. It precedes all that follows. */
    Optional<Progress> begin();

    /** Creates what these articles need. It is called between transactions, before their events, and may be repeated. */
    void prepare(String defaultSchema, List<Cut> articles);

    /** The event's rows stay valid. A failure may show only later. */
    void add(Event event);

    /** Fails if any event so far is refused. */
    void flush();

    /** Whether its transaction is so old that it must end, even inside one of the publisher's. */
    default boolean mustCommit() {
        return false;
    }

    /** Fails as busy if someone else has committed since. */
    void commit(Progress progress);

    /** Does a little upkeep between transactions, about once a second. Returns whether more is waiting. */
    default boolean tidy() {
        return false;
    }

    /** Removes the progress and whatever only Offprint uses. Delivered events stay. It needs no {@link #begin}. */
    void remove();

    @Override
    void close();
}
