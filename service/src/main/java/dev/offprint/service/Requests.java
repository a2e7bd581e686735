package dev.offprint.service;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.distributor.Distributor;
import dev.offprint.core.distributor.Mailbox;
import dev.offprint.core.distributor.Registry;
import dev.offprint.core.distributor.Request;
import dev.offprint.core.feed.Premises;
import dev.offprint.core.feed.Source;
import dev.offprint.core.snapshot.SnapshotProgress;
import dev.offprint.core.store.DistributionStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has requests carried out, by the distributor that is running or, if none is, by this process. */
public final class Requests {
    private static final Logger LOG = LoggerFactory.getLogger(Requests.class);
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration SUSPICIOUS = Duration.ofSeconds(3);

    private Requests() {}

    public static List<String> steer(Configuration configuration, Request request, Lifetime lifetime) {
        if (request.verb() == Request.Verb.REFRESH
                && !configuration.subscription(request.subject()).isRefresh()) {
            throw ReplicationException.usage("subscription \"" + request.subject()
                    + "\" doesn't have `sync: refresh`; `offprint reinitialize` copies it again");
        }
        while (true) {
            lifetime.check();
            Optional<Distributor> own = Distributor.tryOpen(configuration, SnapshotProgress.NONE, lifetime);
            if (own.isPresent()) {
                try (Distributor distributor = own.get()) {
                    return distributor.steer(request);
                }
            }
            Optional<List<String>> answer = ask(configuration, request, lifetime);
            if (answer.isPresent()) {
                return answer.get();
            }
        }
    }

    /** The same, but it asks again while the agent is yet to start, or if the store's owner ends meanwhile. */
    public static List<String> steerPatiently(Configuration configuration, Request request, Lifetime lifetime) {
        while (true) {
            try {
                return steer(configuration, request, lifetime);
            } catch (ReplicationException e) {
                if (e.kind() != ReplicationException.Kind.BUSY || !lifetime.sleep(POLL)) {
                    throw e;
                }
            }
        }
    }

    /**
     * Blocks until a subscription has all that its publisher committed before the call. With no distributor running,
     * that is so if nothing has changed since the last one; otherwise this waits for one to start.
     */
    public static void awaitCatchUp(Configuration configuration, String name, Lifetime lifetime) {
        Subscription subscription = configuration.subscription(name);
        long start = System.nanoTime();
        boolean looked = false;
        boolean warned = false;
        do {
            if (configuration.home().isOwned()) {
                if (askToCatchUp(configuration, name, lifetime)) {
                    return;
                }
            } else if (!looked && isUpToDate(configuration, subscription, lifetime)) {
                return;
            } else if (!warned && System.nanoTime() - start > SUSPICIOUS.toNanos()) {
                LOG.warn("no distributor is running; waiting for `offprint run` or `offprint sync`");
                warned = true;
            }
            looked = true;
        } while (lifetime.sleep(POLL));
        lifetime.check();
    }

    private static boolean askToCatchUp(Configuration configuration, String name, Lifetime lifetime) {
        try {
            return ask(configuration, Request.to(Request.Verb.CATCH_UP, name), lifetime)
                    .isPresent();
        } catch (ReplicationException e) {
            if (e.isTransient()) {
                return false;
            }
            throw e.during(name);
        }
    }

    private static boolean isUpToDate(Configuration configuration, Subscription subscription, Lifetime lifetime) {
        Status.OfSubscription status =
                Status.of(configuration, subscription.name()).subscriptions().get(0);
        if (status.state() != Status.State.IDLE
                || status.position() == null
                || status.backlog().transactions() > 0) {
            return status.state() == Status.State.IDLE && status.refreshed() != null;
        }
        try (DistributionStore store = configuration.home().open();
                Source source = new Source(subscription.publisher(), Premises.brief(store, configuration), lifetime)) {
            AgentStatus last = Registry.in(store.catalog())
                    .agents()
                    .get(subscription.agent())
                    .orElse(AgentStatus.NEW);
            long head = source.head();
            return last.state() == AgentStatus.State.REPLICATING
                    && !source.hasNews(subscription)
                    // A distributor that started meanwhile may have taken the changes from the log.
                    && source.head() == head
                    && store.log(source.name()).backlog(last.place()).transactions() == 0;
        } catch (ReplicationException e) {
            if (e.isTransient()) {
                return false;
            }
            throw e;
        }
    }

    private static Optional<List<String>> ask(Configuration configuration, Request request, Lifetime lifetime) {
        try (DistributionStore store = configuration.home().open()) {
            return new Mailbox(store.catalog()).ask(request, configuration.home()::isOwned, lifetime);
        }
    }
}
