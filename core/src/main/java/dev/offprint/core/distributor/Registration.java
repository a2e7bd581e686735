package dev.offprint.core.distributor;

import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Subscription;

/** What the catalog remembers of a subscription, also after it has left the configuration. */
public record Registration(
        String publisher, String subscriber, String agent, boolean readsLog, Deliver deliver, Mode mode) {
    public enum Mode {
        ACTIVE,
        PAUSED,
        /** A drop has begun, and must be finished before anything else. */
        DROPPING,
        /** Dropped while still in the configuration, which must not bring it back by itself. */
        DROPPED,
        /** The store no longer keeps its changes. */
        EXPIRED;

        boolean isKeptFor() {
            return this == ACTIVE || this == PAUSED;
        }
    }

    public static Registration of(Subscription subscription) {
        return new Registration(
                subscription.publisher().name(),
                subscription.server().name(),
                subscription.agent(),
                !subscription.isRefresh(),
                subscription.deliver(),
                Mode.ACTIVE);
    }

    Registration in(Mode other) {
        return new Registration(publisher, subscriber, agent, readsLog, deliver, other);
    }
}
