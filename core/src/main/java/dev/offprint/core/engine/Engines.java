package dev.offprint.core.engine;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Type;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** Finds the engine for a server or a stored value. */
public final class Engines {
    private static final List<Engine> ALL = ServiceLoader.load(Engine.class).stream()
            .map(ServiceLoader.Provider::get)
            .sorted(Comparator.comparing(Engine::name))
            .toList();

    private Engines() {}

    public static Engine of(Server server) {
        return best(server, Engine.class)
                .orElseThrow(() -> ReplicationException.usage(
                        "the URL of server \"%s\" must start with %s".formatted(server, prefixes(Engine.class))));
    }

    /** The longest prefix wins, so that an engine's own module comes before the one for any JDBC driver. */
    private static <T extends Engine> Optional<T> best(Server server, Class<T> role) {
        String url = server.url().toLowerCase(Locale.ROOT);
        return ALL.stream()
                .filter(role::isInstance)
                .map(role::cast)
                .flatMap(engine -> engine.urlPrefixes().stream()
                        .filter(url::startsWith)
                        .map(prefix -> Map.entry(prefix.length(), engine)))
                .max(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue);
    }

    public static boolean canPublish(Server server) {
        return best(server, Engine.Publishing.class).isPresent();
    }

    public static Engine.Publishing publishing(Server server) {
        return role(server, Engine.Publishing.class, "publish");
    }

    public static Engine.Subscribing subscribing(Server server) {
        return role(server, Engine.Subscribing.class, "subscribe");
    }

    public static Publisher publisher(Server server, Lifetime lifetime) {
        return publishing(server).publisher(server, lifetime);
    }

    public static Subscriber subscriber(Server server, Lifetime lifetime) {
        return subscribing(server).subscriber(server, lifetime);
    }

    public static Engine.Storing storing(Server server) {
        return best(server, Engine.Storing.class)
                .orElseThrow(() -> ReplicationException.usage(
                        "a store is in a folder, or at a URL that starts with " + prefixes(Engine.Storing.class)));
    }

    /** The engine that a stored description or encoding names. */
    public static Engine.Publishing publishing(String name) {
        for (Engine engine : ALL) {
            if (engine instanceof Engine.Publishing publishing && engine.name().equals(name)) {
                return publishing;
            }
        }
        throw ReplicationException.stop("stored rows need the engine " + name + ", which isn't installed");
    }

    public static Decoder decoder(Encoding encoding, Type type) {
        return publishing(encoding.engine()).decoder(encoding, type);
    }

    private static <T extends Engine> T role(Server server, Class<T> role, String verb) {
        return best(server, role)
                .orElseThrow(() -> ReplicationException.usage(
                        "server \"%s\" is %s, which can't %s; use a server whose URL starts with %s"
                                .formatted(server, of(server).name(), verb, prefixes(role))));
    }

    private static String prefixes(Class<? extends Engine> role) {
        return ALL.stream()
                .filter(role::isInstance)
                .filter(Engine::takesUrls)
                .map(engine -> engine.urlPrefixes().get(0))
                .collect(joining(" or "));
    }
}
