package dev.offprint.core.distributor;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.Agent;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.cluster.Duty;
import dev.offprint.core.cluster.Membership;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.feed.LentFeed;
import dev.offprint.core.store.Shelf;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the agents that other nodes have lent to this one, and gives each back as soon as it does more than apply rows. */
final class Borrowing {
    private static final Logger LOG = LoggerFactory.getLogger(Borrowing.class);
    private static final Duration BETWEEN_SAVINGS = Duration.ofSeconds(1);

    private record Borrowed(List<Subscription> subscriptions, Agent agent, LentFeed feed, Lifetime lifetime) {}

    private final Agents agents;
    private final Membership membership;
    private final Shelf<Loan> loans;
    private final Reporting reporting;
    private final Map<String, Borrowed> running = new ConcurrentHashMap<>();
    private long savedNanos = System.nanoTime();

    Borrowing(Agents agents, Membership membership) {
        this.agents = agents;
        this.membership = membership;
        loans = Loan.in(membership.store().catalog());
        reporting = new Reporting(Registry.in(membership.store().catalog()), agents.quiet(), false);
    }

    void review(Map<String, List<Subscription>> configured) {
        Map<String, Loan> all = loans.all();
        Set.copyOf(running.keySet()).stream()
                .filter(name -> !all.containsKey(name))
                .forEach(this::stop);
        boolean saves = System.nanoTime() - savedNanos > BETWEEN_SAVINGS.toNanos();
        savedNanos = saves ? System.nanoTime() : savedNanos;
        all.forEach((name, loan) -> {
            if (!agents.charge().holds(Duty.agent(name))) {
                return;
            }
            List<Subscription> active = agents.holdbacks().active(configured.getOrDefault(name, List.of()));
            Borrowed borrowed = running.get(name);
            if (loan.recalled() || !mayRun(active) || (borrowed != null && !isWell(borrowed, active))) {
                stop(name);
                loans.remove(name);
            } else if (borrowed == null) {
                running.put(name, start(name, active, configured.size()));
            } else {
                report(name, borrowed);
                if (saves) {
                    borrowed.feed().save();
                }
            }
        });
    }

    private boolean mayRun(List<Subscription> active) {
        return !active.isEmpty()
                && new Duties(agents.configuration(), membership.store().catalog()).isLendable(active.get(0))
                && !agents.charge()
                        .holds(Duty.publisher(active.get(0).publisher().name()));
    }

    private static boolean isWell(Borrowed borrowed, List<Subscription> active) {
        AgentStatus status = borrowed.agent().status();
        return !borrowed.lifetime().hasEnded()
                && borrowed.subscriptions().equals(active)
                && (status.state() == AgentStatus.State.STARTING || Lending.isSteady(status));
    }

    private Borrowed start(String name, List<Subscription> active, int among) {
        Server publisher = active.get(0).publisher();
        // Its subscriber may be further than this node has seen.
        membership.store().log(publisher.name()).catchUp();
        Lifetime loan = agents.charge().tenure(Duty.agent(name)).child();
        LentFeed feed = new LentFeed(publisher, membership.store(), loan);
        Hiring hiring = agents.hiring();
        return new Borrowed(active, hiring.following(hiring.assign(active, among), feed, null, loan), feed, loan);
    }

    /** Whatever else it has to say, it says again when it is back. */
    private synchronized void report(String name, Borrowed borrowed) {
        AgentStatus status = borrowed.agent().status();
        if (Lending.isSteady(status) && borrowed.equals(running.get(name))) {
            reporting.report(name, borrowed.subscriptions(), status);
        }
    }

    /** Serves {@link Request.Verb#ARRIVE}. */
    CompletableFuture<List<String>> arrive(Request request) {
        Borrowed borrowed = running.get(request.objects().get(0));
        if (borrowed == null) {
            throw ReplicationException.busy("its agent isn't here");
        }
        return borrowed.agent()
                .catchUp(request.subject(), Long.parseLong(request.objects().get(1)))
                .thenApplyAsync(arrived -> {
                    // So that whoever has waited sees it in the status.
                    report(request.objects().get(0), borrowed);
                    return List.of();
                });
    }

    /** Ends those whose duty has gone to another node, which goes on with their loans. */
    void shed() {
        Set.copyOf(running.keySet()).stream()
                .filter(name -> !agents.charge().holds(Duty.agent(name)))
                .forEach(this::stop);
    }

    private void stop(String name) {
        Borrowed borrowed = running.get(name);
        if (borrowed == null) {
            return;
        }
        borrowed.agent().stop();
        try (LentFeed feed = borrowed.feed();
                Lifetime ignored = borrowed.lifetime()) {
            report(name, borrowed);
            feed.save();
        } catch (ReplicationException e) {
            LOG.debug("the store keeps a little more than it needs to", e);
        } finally {
            synchronized (this) {
                running.remove(name);
                reporting.forget(name);
            }
        }
    }
}
