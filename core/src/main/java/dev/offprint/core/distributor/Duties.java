package dev.offprint.core.distributor;

import dev.offprint.core.cluster.Duty;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Schedule;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.history.Work;
import dev.offprint.core.store.Catalog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Which duty of a cluster each piece of work belongs to. */
public record Duties(Configuration configuration, Catalog catalog) {
    /** All that there are. Those of a bundle need each other, and so go to one node. */
    List<List<Duty>> bundles(Collection<String> tasks) {
        Set<String> carriers = new TreeSet<>(carriers());
        List<List<Duty>> bundles = new ArrayList<>();
        if (carriers.isEmpty()) {
            bundles.add(List.of(Duty.UPKEEP, Duty.BROKER));
        } else {
            bundles.add(List.of(Duty.UPKEEP));
            bundles.add(Stream.concat(Stream.of(Duty.BROKER), carriers.stream().map(Duty::publisher))
                    .toList());
        }
        Stream<Duty> publishers = Stream.concat(
                        configuration.publications().values().stream()
                                .map(publication -> publication.server().name()),
                        Registry.in(catalog).subscriptions().all().values().stream()
                                .map(Registration::publisher))
                .filter(name -> !carriers.contains(name))
                .map(Duty::publisher);
        Stream<Duty> agents = Stream.concat(
                        configuration.subscriptions().values().stream()
                                .filter(this::isLendable)
                                .map(Subscription::agent),
                        Loan.in(catalog).names().stream())
                .map(Duty::agent);
        Stream.of(publishers, agents, tasks.stream().map(this::ofTask).filter(duty -> duty.kind() == Duty.Kind.TASK))
                .flatMap(each -> each)
                .distinct()
                .forEach(duty -> bundles.add(List.of(duty)));
        return bundles;
    }

    /** The publishers whose log the broker needs. */
    Set<String> carriers() {
        return configuration.tenant().map(tenant -> tenant.publishers(catalog)).orElse(Set.of());
    }

    /** Whether its agent needs nothing but the store, for as long as nothing happens but changes to rows. */
    boolean isLendable(Subscription subscription) {
        String publisher = subscription.publisher().name();
        return !subscription.isRefresh()
                && subscription.distribution().schedule().equals(Schedule.CONTINUOUS)
                && configuration.reading(publisher).equals(Schedule.CONTINUOUS)
                && !configuration.isPulled(publisher)
                && !Engines.of(subscription.server()).isLocal();
    }

    /** Where it is scheduled. */
    public Duty ofTask(String task) {
        String[] parts = task.split(":", 2);
        if (parts.length == 1) {
            return task.equals(Work.CLEANUP.word()) ? Duty.UPKEEP : Duty.task(task);
        }
        return parts[0].equals(Work.READ.word()) ? Duty.publisher(parts[1]) : ofSubscription(parts[1]);
    }

    /** Where its runs are recorded. */
    Duty ofRuns(String task) {
        return configuration.subscriptions().values().stream()
                .filter(each -> Work.DISTRIBUTE.task(each.name()).equals(task))
                .findFirst()
                .map(this::ofAgent)
                .orElseGet(() -> ofTask(task));
    }

    /** Where the subscription's agent runs now. */
    public Duty ofAgent(Subscription subscription) {
        return Loan.in(catalog).get(subscription.agent()).isPresent()
                ? Duty.agent(subscription.agent())
                : Duty.publisher(subscription.publisher().name());
    }

    Duty of(Request request) {
        return switch (request.verb()) {
            case DROP_ALL -> Duty.UPKEEP;
            case CLEAN_UP -> request.subject().isEmpty() ? Duty.UPKEEP : Duty.publisher(request.subject());
            case READ_LOG -> Duty.publisher(request.subject());
            case ARRIVE -> Duty.agent(request.objects().get(0));
            default -> ofSubscription(request.subject());
        };
    }

    /** Whoever has the upkeep says that there is no such subscription. */
    private Duty ofSubscription(String name) {
        return registration(name).map(each -> Duty.publisher(each.publisher())).orElse(Duty.UPKEEP);
    }

    /** As it was set up, or else as it is to be. */
    Optional<Registration> registration(String subscription) {
        return Registry.in(catalog)
                .subscriptions()
                .get(subscription)
                .filter(known -> known.mode() != Registration.Mode.DROPPED)
                .or(() -> Optional.ofNullable(configuration.subscriptions().get(subscription))
                        .map(Registration::of));
    }
}
