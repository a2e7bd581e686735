package dev.offprint.core.config;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.feed.Tenant;
import dev.offprint.core.model.Change;
import dev.offprint.core.store.Home;
import dev.offprint.core.store.embedded.EmbeddedHome;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that a distributor is told to do.
 *
 * @param data the folder for this process's own files, which holds an embedded store too
 * @param readings when each publisher's log is read, if not continuously
 * @param distributors those elsewhere. A publication that is pulled from one is a publisher named "distributor/publication"
 */
public record Configuration(
        Path data,
        Home home,
        StoreSettings store,
        Map<String, Server> servers,
        Map<String, Schedule> readings,
        Map<String, Publication> publications,
        Map<String, Subscription> subscriptions,
        Map<String, Server> distributors,
        Optional<Tenant> tenant) {
    public static final int DEFAULT_MAX_VALUE_BYTES = 64 << 20;

    /** These subscriptions with their publications and servers, and a store with the usual settings in this folder. */
    public static Configuration of(Path data, Subscription... subscriptions) {
        List<Subscription> all = List.of(subscriptions);
        return new Configuration(
                data,
                new EmbeddedHome(data),
                StoreSettings.USUAL,
                byName(all.stream().flatMap(each -> Stream.of(each.publisher(), each.server())), Server::name),
                Map.of(),
                byName(all.stream().map(Subscription::publication), Publication::name),
                byName(all.stream(), Subscription::name),
                Map.of(),
                Optional.empty());
    }

    private static <T> Map<String, T> byName(Stream<T> all, Function<T, String> name) {
        return all.collect(toMap(
                name,
                each -> each,
                (one, other) -> {
                    if (!one.equals(other)) {
                        throw ReplicationException.usage(
                                "two different things have the name \"" + name.apply(one) + "\"; rename one");
                    }
                    return one;
                },
                LinkedHashMap::new));
    }

    public Schedule reading(String publisher) {
        return readings.getOrDefault(publisher, Schedule.CONTINUOUS);
    }

    /** With only some of its subscriptions. */
    public Configuration with(List<Subscription> some) {
        return new Configuration(
                data,
                home,
                store,
                servers,
                readings,
                publications,
                byName(some.stream(), Subscription::name),
                distributors,
                tenant);
    }

    /** Also a pulled publication whose subscriptions have all left the configuration. */
    public Optional<Server> findServer(String name) {
        return Optional.ofNullable(servers.get(name))
                .or(() -> Optional.ofNullable(distributors.get(name.split("/", 2)[0]))
                        .filter(distributor -> name.contains("/"))
                        .map(distributor -> distributor.named(name)));
    }

    /** Whether a publisher is a publication of another distributor. */
    public boolean isPulled(String publisher) {
        return publisher.contains("/") && distributors.containsKey(publisher.split("/", 2)[0]);
    }

    public Server server(String name) {
        return Optional.ofNullable(servers.get(name))
                .orElseThrow(() -> ReplicationException.usage("there is no server \"" + name + "\""));
    }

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

    /** A change as the store is to hold it. */
    public Change seal(Change change) {
        return tenant.isPresent() ? tenant.get().seal(change) : change;
    }
}
