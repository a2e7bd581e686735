package dev.offprint.core.distributor;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.cluster.Charge;
import dev.offprint.core.cluster.Duty;
import dev.offprint.core.cluster.Roll;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.feed.Source;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lends the agents of this node's publishers to the nodes that have their duties.
 *
 * <p>A snapshot, a schema change and every request need the publisher's capture, which lives with its log reader. So an
 * agent begins here, is lent once it has done nothing but apply rows for a while, and comes back for anything else.
 */
final class Lending {
    private static final Duration FIRST_CALM = Duration.ofSeconds(3);
    private static final Duration LONGEST_CALM = Duration.ofMinutes(10);
    private static final Duration BRIEF_LOAN = Duration.ofSeconds(30);
    private static final Duration BEFORE_ASKING_AGAIN = Duration.ofMillis(200);

    /** What an agent was lent on. It comes back when that changes. */
    private record Terms(List<Subscription> subscriptions, Optional<Inventory> inventory) {}

    private static final class Standing {
        final List<Lifetime> requests = new ArrayList<>();
        long sinceNanos = System.nanoTime();
        Duration calm = FIRST_CALM;

        boolean recalled;
    }

    private final Agents agents;
    private final Charge charge;
    private final Catalog catalog;
    private final Shelf<Loan> loans;
    private final Map<String, Terms> lent = new ConcurrentHashMap<>();

    /** Those that are to start when their loan has ended. */
    private final Set<String> away = ConcurrentHashMap.newKeySet();

    private final Map<String, Standing> standings = new HashMap<>();

    Lending(Agents agents, Charge charge, Catalog catalog) {
        this.agents = agents;
        this.charge = charge;
        this.catalog = catalog;
        loans = Loan.in(catalog);
    }

    /** Safe for any thread. A process that has all of the work has every agent. */
    boolean isLent(String agent) {
        boolean isLent = charge.isShared() && loans.get(agent).isPresent();
        if (isLent) {
            away.add(agent);
        }
        return isLent;
    }

    void review(Map<String, List<Subscription>> all) {
        all.forEach((agent, subscriptions) -> {
            if (charge.holds(Duty.publisher(subscriptions.get(0).publisher().name()))) {
                review(agent, subscriptions, standing(agent));
            } else {
                standings.remove(agent);
                lent.remove(agent);
            }
        });
        standings.keySet().retainAll(all.keySet());
        lent.keySet().retainAll(all.keySet());
        away.retainAll(all.keySet());
    }

    private Standing standing(String agent) {
        return standings.computeIfAbsent(agent, first -> new Standing());
    }

    private void review(String agent, List<Subscription> subscriptions, Standing standing) {
        Duration passed = Duration.ofNanos(System.nanoTime() - standing.sinceNanos);
        standing.requests.removeIf(Lifetime::hasEnded);
        if (isLent(agent)) {
            agents.stop(agent);
            if (!terms(subscriptions).equals(lent.get(agent))) {
                recall(agent);
            }
        } else if (away.remove(agent)) {
            // One that the borrower can't keep must not go back and forth.
            standing.calm = standing.recalled || passed.compareTo(BRIEF_LOAN) > 0
                    ? FIRST_CALM
                    : Collections.min(List.of(standing.calm.multipliedBy(2), LONGEST_CALM));
            standing.sinceNanos = System.nanoTime();

            lent.remove(agent);
            agents.startSoon();
        } else if (!standing.requests.isEmpty() || !isSteady(agents.status(subscriptions.get(0)))) {
            standing.sinceNanos = System.nanoTime();
        } else if (passed.compareTo(standing.calm) > 0 && hasBorrower(subscriptions.get(0))) {
            lend(agent, subscriptions, standing);
        }
    }

    static boolean isSteady(AgentStatus status) {
        return status.state() == AgentStatus.State.REPLICATING
                && status.waiting().isEmpty();
    }

    private boolean hasBorrower(Subscription subscription) {
        Duty duty = Duty.agent(subscription.agent());
        return !charge.holds(duty)
                && new Roll(catalog).holder(duty).isPresent()
                && new Duties(agents.configuration(), catalog).isLendable(subscription);
    }

    private void lend(String agent, List<Subscription> subscriptions, Standing standing) {
        away.add(agent);
        standing.recalled = false;
        standing.sinceNanos = System.nanoTime();
        lent.put(agent, terms(subscriptions));
        agents.stop(agent);
        // This saves its pin, which from now on is the borrower's to move.
        var unused = source(subscriptions).keptAfter(agent);
        loans.put(agent, new Loan(false));
    }

    private Source source(List<Subscription> subscriptions) {
        return agents.source(subscriptions.get(0).publisher());
    }

    private Terms terms(List<Subscription> subscriptions) {
        return new Terms(subscriptions, source(subscriptions).knownInventory());
    }

    /** Returns whether the agent is here. */
    boolean recall(String agent) {
        Optional<Catalog.Document> loan = loans.document(agent);
        if (loan.isPresent()) {
            standing(agent).recalled = true;
            agents.quiet().stir();
            loans.replace(loan.get(), new Loan(true));
        } else if (away.contains(agent)) {
            agents.start();
        }
        return loan.isEmpty();
    }

    /** Keeps the agent here for as long as a request lasts. */
    void keep(String agent, Lifetime request) {
        standing(agent).requests.add(request);
    }

    /**
     * Waits until a lent agent has all up to a place. Returns false once the agent is here instead. Safe for any thread.
     */
    boolean await(Subscription subscription, long place, Lifetime lifetime) {
        String agent = subscription.agent();
        Request request =
                new Request(Request.Verb.ARRIVE, subscription.name(), List.of(agent, Long.toString(place)), false);
        boolean wasLent = false;
        for (; isLent(agent); lifetime.sleep(BEFORE_ASKING_AGAIN)) {
            lifetime.check();
            wasLent = true;
            Terms known = lent.get(agent);
            try {
                // The borrower knows nothing of a table that is new.
                if (known != null
                        && known.equals(terms(known.subscriptions()))
                        && new Mailbox(catalog)
                                .ask(request, () -> isLent(agent), lifetime)
                                .isPresent()) {
                    return true;
                }
            } catch (ReplicationException e) {
                // Whatever has stopped it there brings it back, and is then said here.
                lifetime.check();
            }
        }
        if (wasLent) {
            agents.start();
        }
        return false;
    }
}
