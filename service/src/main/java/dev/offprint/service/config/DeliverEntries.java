package dev.offprint.service.config;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Engine;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.events.Receiver;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Reads what a subscription delivers. */
final class DeliverEntries {
    private static final List<String> FOR_ROWS = List.of("existing", "protect", "pass_over", "schedule", "validate");

    private DeliverEntries() {}

    static Deliver.Style style(Entry.Keys events, Deliver.Style usual) {
        return new Deliver.Style(events.choice("before", usual.before()), events.choice("times", usual.times()));
    }

    static Deliver read(String name, Entry.Keys keys, Server server, Deliver.Style usual) {
        String kind = keys.optional("deliver")
                .map(deliver -> deliver.oneOf(List.of("rows", "events", "tracking")))
                .orElse(Engines.of(server) instanceof Engine.Subscribing ? "rows" : "events");
        Stream.of("events", "tracking")
                .filter(other -> !other.equals(kind))
                .forEach(other -> keys.refuse(other, "`" + other + "` needs `deliver: " + other + "`"));
        if (kind.equals("rows")) {
            keys.required("server").locate(() -> Engines.subscribing(server));
            return new Deliver.Rows();
        }
        FOR_ROWS.forEach(key -> keys.refuse(key, "`" + key + "` is only for `deliver: rows`"));
        keys.optional("sync").ifPresent(sync -> sync.oneOf(List.of("automatic", "none")));
        AgentEntries.ddlKeys(keys).optional("mode").ifPresent(mode -> mode.oneOf(List.of("automatic")));
        Deliver deliver = kind.equals("events")
                ? events(name, keys, server, usual)
                : tracking(keys.section("tracking", "retention", "cleanup", "columns"));
        if (Receiver.of(server, deliver).isEmpty()) {
            throw keys.required("server")
                    .error("server \"%s\" is %s, which can't take `deliver: %s`"
                            .formatted(server, Engines.of(server).name(), kind));
        }
        return deliver;
    }

    private static Deliver events(String name, Entry.Keys subscription, Server server, Deliver.Style usual) {
        boolean sql = Engines.of(server) instanceof Engine.Subscribing;
        Entry.Keys keys = subscription.section(
                "events", "before", "times", "prefix", "partitions", "file_size", "table", "procedure");
        (sql ? List.of("prefix", "partitions", "file_size") : List.of("table", "procedure"))
                .forEach(key -> keys.refuse(
                        key,
                        "`" + key + "` means nothing to server \"" + server + "\", which is "
                                + Engines.of(server).name()));
        if (keys.optional("procedure").isPresent()) {
            keys.refuse("table", "events go to a `table` or to a `procedure`, not to both");
        }
        keys.optional("prefix")
                .filter(prefix -> !prefix.text().matches("\\w[\\w.-]{0,99}"))
                .ifPresent(prefix -> {
                    throw prefix.error("`prefix` may hold up to 100 letters, digits, and the signs _ . and -");
                });

        return new Deliver.Events(
                style(keys, usual),
                keys.optional("prefix").map(Entry::text).orElse(name.replaceAll("[^\\w-]", "_")),
                keys.optional("partitions").map(count -> count.count(1, 10_000)).orElse(0),
                keys.optional("file_size")
                        .map(size -> (long) size.bytes("1KB", "1GB"))
                        .orElse(Deliver.Events.DEFAULT_FILE_BYTES),
                keys.optional("table").map(ArticleEntries::name).orElse(Deliver.Events.DEFAULT_TABLE),
                keys.optional("procedure").map(ArticleEntries::name).orElse(null));
    }

    private static Deliver tracking(Entry.Keys keys) {
        Deliver.Tracking usual = Deliver.Tracking.USUAL;
        return new Deliver.Tracking(
                keys.optional("retention")
                        .map(retention -> retention.duration().toMillis())
                        .orElse(usual.retentionMillis()),
                keys.optional("cleanup").map(Entry::flag).orElse(usual.cleanup()),
                keys.optional("columns").map(Entry::flag).orElse(usual.columns()));
    }

    /** Two that wrote the same topics or files would take each other's progress for their own. */
    static void refuseSharedPrefixes(Collection<Subscription> subscriptions, Map<String, Entry> entries) {
        Map<List<String>, Subscription> first = new HashMap<>();
        for (Subscription subscription : subscriptions) {
            if (subscription.deliver() instanceof Deliver.Events events
                    && !(Engines.of(subscription.server()) instanceof Engine.Subscribing)) {
                Subscription rival = first.putIfAbsent(
                        List.of(subscription.server().url(), events.prefix().toLowerCase(Locale.ROOT)), subscription);
                if (rival != null) {
                    throw requireNonNull(entries.get(subscription.name()))
                            .error(
                                    "subscriptions \"%s\" and \"%s\" would both deliver under the prefix %s; give one another `events.prefix`"
                                            .formatted(rival.name(), subscription.name(), events.prefix()));
                }
            }
        }
    }
}
