package dev.offprint.core.config;

import static java.util.stream.Collectors.groupingBy;

import dev.offprint.core.ReplicationException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * All that a distributor is told to do.
 *
 * @param data the distribution store's folder
 * @param retention how long the store keeps a transaction after every subscriber has it
 */
public record Configuration(
        Path data,
        Duration retention,

        Map<String, Server> servers,
        Map<String, Publication> publications,
        Map<String, Subscription> subscriptions) {
    public static final Duration DEFAULT_RETENTION = Duration.ofHours(24);
    public static final int DEFAULT_MAX_VALUE_BYTES = 64 << 20;

    public Subscription subscription(String name) {
        Subscription subscription = subscriptions.get(name);
        if (subscription == null) {
            throw ReplicationException.usage("there is no subscription \"%s\"; the configuration has %s"
                    .formatted(name, subscriptions.isEmpty() ? "none" : String.join(", ", subscriptions.keySet())));
        }
        return subscription;
    }

    /** The subscriptions of each distribution agent. */
    public Map<String, List<Subscription>> agents() {
        return subscriptions.values().stream()
                .collect(groupingBy(Subscription::agent, LinkedHashMap::new, Collectors.toList()));
    }
}
