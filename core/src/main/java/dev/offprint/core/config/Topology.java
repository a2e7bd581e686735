package dev.offprint.core.config;

import static java.util.stream.Collectors.groupingBy;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The order in which subscriptions feed each other. */
public final class Topology {
    private final Collection<Subscription> subscriptions;
    private final Map<String, Integer> depths = new HashMap<>();

    public Topology(Configuration configuration) {
        subscriptions = configuration.subscriptions().values();
    }

    /** The subscriptions that fill this one's publisher, apart from those that it feeds in turn. */
    public List<Subscription> upstream(Subscription subscription) {
        List<Subscription> feeding = subscriptions.stream()
                .filter(other -> other.deliversRows() && other.server().equals(subscription.publisher()))
                .toList();
        Set<Server> fed =
                feeding.isEmpty() || !subscription.deliversRows() ? Set.of() : downstream(subscription.server());
        return feeding.stream()
                .filter(other -> !fed.contains(other.publisher()))
                .toList();
    }

    /** All subscriptions, in groups of which each is fed only by those before it. */
    public List<List<Subscription>> waves() {
        return List.copyOf(subscriptions.stream()
                .collect(groupingBy(this::depth, TreeMap::new, Collectors.toList()))
                .values());
    }

    private int depth(Subscription subscription) {
        Integer known = depths.get(subscription.name());
        if (known == null) {
            known = upstream(subscription).stream()
                    .mapToInt(other -> depth(other) + 1)
                    .max()
                    .orElse(0);
            depths.put(subscription.name(), known);
        }
        return known;
    }

    private Set<Server> downstream(Server start) {
        Set<Server> reached = new HashSet<>(Set.of(start));
        boolean grew = true;
        while (grew) {
            grew = reached.addAll(subscriptions.stream()
                    .filter(each -> each.deliversRows() && reached.contains(each.publisher()))
                    .map(Subscription::server)
                    .toList());
        }
        return reached;
    }
}
