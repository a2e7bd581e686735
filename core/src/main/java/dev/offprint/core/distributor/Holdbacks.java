package dev.offprint.core.distributor;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Subscription;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** What keeps subscriptions from running. Safe for any thread. */
final class Holdbacks {
    private final Registry registry;
    private final Supplier<Configuration> configuration;

    /** Dropped by {@code drop --all}, which leaves no record, and not to be set up again by this process. */
    private final Set<String> retired = ConcurrentHashMap.newKeySet();

    Holdbacks(Registry registry, Supplier<Configuration> configuration) {
        this.registry = registry;
        this.configuration = configuration;
    }

    /** Why a subscription isn't to run, if the user or its expiry has said so. */
    Optional<String> reason(Subscription subscription) {
        String name = subscription.name();
        Registration.Mode mode = registry.mode(subscription);
        if (mode == Registration.Mode.DROPPING) {
            return Optional.of(Registry.unfinishedDrop(name));
        } else if (mode == Registration.Mode.EXPIRED) {
            return Optional.of(Registry.expired(name, subscription.deliver()));
        } else if (mode == Registration.Mode.DROPPED || retired.contains(name)) {
            return Optional.of(
                    "it was dropped. Take it out of the configuration; or to set it up again, say with `existing` what happens to its rows and run `offprint reinitialize "
                            + name + "`");
        }
        String agent = subscription.agent();
        return configuration.get().subscriptions().values().stream()
                .filter(sibling -> sibling.agent().equals(agent) && registry.mode(sibling) == Registration.Mode.PAUSED)
                .findFirst()
                .map(paused -> "it is paused. Run `offprint resume " + name + "` to go on");
    }

    /** That, or a change to it that its agent can't follow. */
    Optional<ReplicationException> obstacle(Subscription subscription) {
        ReplicationException.Kind kind = EnumSet.of(Registration.Mode.DROPPING, Registration.Mode.EXPIRED)
                        .contains(registry.mode(subscription))
                ? ReplicationException.Kind.STOP
                : ReplicationException.Kind.WAITING;
        return reason(subscription)
                .map(why -> new ReplicationException(kind, why, null))
                .or(() -> registry.conflict(subscription).map(ReplicationException::stop));
    }

    /** Those that nothing keeps from running. */
    List<Subscription> active(List<Subscription> some) {
        return some.stream().filter(each -> obstacle(each).isEmpty()).toList();
    }

    void retire(String subscription) {
        retired.add(subscription);
    }

    void reinstate(String subscription) {
        retired.remove(subscription);
    }

    /** One that leaves the configuration and comes back is a new one. */
    void keepOnly(Set<String> subscriptions) {
        retired.retainAll(subscriptions);
    }
}
