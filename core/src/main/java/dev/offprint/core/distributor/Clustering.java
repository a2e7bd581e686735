package dev.offprint.core.distributor;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.cluster.Charge;
import dev.offprint.core.cluster.Duty;
import dev.offprint.core.cluster.Membership;
import dev.offprint.core.cluster.Roll;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.store.Catalog;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a distributor does as a node of a cluster, beside running its own agents. For one thread at a time. */
final class Clustering implements Role {
    private static final Logger LOG = LoggerFactory.getLogger(Clustering.class);
    private static final Duration BETWEEN_UPKEEPS = Duration.ofMillis(500);

    private final Agents agents;
    private final Serving serving;
    private final Charge charge;
    private final Membership membership;
    private final Catalog catalog;
    private final Roll roll;
    private final Supplier<Set<String>> tasks;
    private final Borrowing borrowing;
    private final Evicting evicting;
    private Set<Duty> held = Set.of();
    private long upkeptNanos = System.nanoTime() - BETWEEN_UPKEEPS.toNanos();

    Clustering(Agents agents, Serving serving, Membership membership, Supplier<Set<String>> tasks) {
        this.agents = agents;
        this.serving = serving;
        this.membership = membership;
        this.tasks = tasks;
        charge = agents.charge();
        catalog = membership.store().catalog();
        roll = new Roll(catalog);
        borrowing = new Borrowing(agents, membership);
        evicting = new Evicting(roll);
    }

    @Override
    public void begin() {
        membership.begin(this::hold);
    }

    /** On the membership's thread, and before any work of a new duty begins. */
    private void hold(Set<Duty> duties) {
        Predicate<Duty> gained = duty -> duties.contains(duty) && !held.contains(duty);
        if (duties.stream().anyMatch(gained)) {
            Duties known = duties();
            agents.history().closeOrphans(task -> gained.test(known.ofRuns(task)));
            try {
                agents.outlets().expect(publisher -> gained.test(Duty.publisher(publisher)));
            } catch (ReplicationException e) {
                LOG.debug("the pullers' states stay as they were", e);
            }
        }
        held = duties;
        charge.hold(duties);
        agents.startSoon();
    }

    private Duties duties() {
        return new Duties(agents.configuration(), catalog);
    }

    @Override
    public void review() {
        Map<String, List<Subscription>> configured = agents.subscriptions();
        borrowing.review(configured);
        agents.lending().review(configured);
        if (charge.holds(Duty.UPKEEP) && System.nanoTime() - upkeptNanos > BETWEEN_UPKEEPS.toNanos()) {
            upkeptNanos = System.nanoTime();
            evicting.review(agents.configuration().servers().values(), charge.tenure(Duty.UPKEEP));
            roll.seat(duties().bundles(tasks.get()));
        }
    }

    @Override
    public void shed() {
        borrowing.shed();
        agents.shed();
    }

    /** It calls back the agent that the request needs. */
    @Override
    public boolean takes(Request request) {
        return charge.holds(duties().of(request))
                && neededAgent(request).map(agents.lending()::recall).orElse(true);
    }

    private Optional<String> neededAgent(Request request) {
        return switch (request.verb()) {
            case CATCH_UP, ARRIVE, READ_LOG, CLEAN_UP, DROP_ALL -> Optional.empty();
            default -> duties().registration(request.subject()).map(Registration::agent);
        };
    }

    /** A request whose duty goes to another node is left unanswered, for that one to serve. */
    @Override
    public CompletableFuture<List<String>> serve(Request request, Lifetime wanted) {
        Duty duty = duties().of(request);
        wanted.onEnd(charge.tenure(duty).onEnd(wanted::close)::close);
        neededAgent(request).ifPresent(agent -> agents.lending().keep(agent, wanted));
        return CompletableFuture.completedFuture(request)
                .thenCompose(same -> carryOut(request, wanted))
                .whenComplete((lines, failure) -> {
                    // Its work may fail of the loss before its lifetime has heard of that.
                    if (failure != null && !charge.holds(duty)) {
                        wanted.close();
                    }
                });
    }

    private CompletableFuture<List<String>> carryOut(Request request, Lifetime wanted) {
        return switch (request.verb()) {
            case ARRIVE -> borrowing.arrive(request);
            case DROP_ALL ->
                throw ReplicationException.stop(
                        "the other nodes would set it all up again. Stop every node first, and then run `offprint drop --all`");
            default -> serving.serve(request, wanted);
        };
    }
}
