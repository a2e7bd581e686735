package dev.offprint.core.distributor;

import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The catalog's records of subscriptions and agents. Any process may read them; the store's owner writes them. */
public record Registry(Shelf<Registration> subscriptions, Shelf<AgentStatus> agents) {
    public static Registry in(Catalog catalog) {
        return new Registry(
                catalog.shelf("subscription/", Registration.class), catalog.shelf("agent/", AgentStatus.class));
    }

    public Registration.Mode mode(Subscription subscription) {
        return subscriptions.get(subscription.name()).map(Registration::mode).orElse(Registration.Mode.ACTIVE);
    }

    /** What an agent last said of itself. */
    AgentStatus lastOf(String agent) {
        return agents.get(agent).orElse(AgentStatus.NEW);
    }

    /** Changes that, for an agent that isn't running. */
    void amend(String agent, UnaryOperator<AgentStatus> change) {
        agents.update(agent, old -> change.apply(old.orElse(AgentStatus.NEW)));
    }

    public boolean isDropped(Subscription subscription) {
        return mode(subscription) == Registration.Mode.DROPPED || mode(subscription) == Registration.Mode.DROPPING;
    }

    public static String expired(String subscription, Deliver deliver) {
        return "it has expired: its subscriber was away for longer than `store.expire_after`, and the store no longer keeps its changes. Run %s to copy its tables again, or `offprint drop %s`"
                .formatted(
                        deliver instanceof Deliver.Pull
                                ? "`offprint reinitialize` at its puller"
                                : "`offprint reinitialize " + subscription + "`",
                        subscription);
    }

    public static String unfinishedDrop(String subscription) {
        return "its drop didn't finish. Run `offprint drop " + subscription + "` again";
    }

    /** Why a subscription can't run as the configuration has it, if its servers or its agent have changed. */
    public Optional<String> conflict(Subscription subscription) {
        return subscriptions
                .get(subscription.name())
                .filter(known -> known.mode() != Registration.Mode.DROPPED
                        && !known.agent().equals(subscription.agent()))
                .map(known ->
                        ("it was set up from server \"%s\" to server \"%s\", and since then its servers, its `agent`, what it delivers or whether it is a refresh have changed."
                                        + " Put that back; or run `offprint drop %3$s`, say with `existing` what happens to its rows, and run `offprint reinitialize %3$s`")
                                .formatted(known.publisher(), known.subscriber(), subscription.name()));
    }
}
