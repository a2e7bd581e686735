package dev.offprint.service.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Conflict;
import dev.offprint.core.config.AgentSettings;
import dev.offprint.core.config.Ddl;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Existing;
import dev.offprint.core.config.Publication;
import dev.offprint.core.config.Schedule;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.SnapshotSettings;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Engines;
import dev.offprint.service.pull.serve.PullerEngine;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Reads subscriptions, against what the rest of the file says. */
record SubscriptionEntries(
        Path folder,
        Path data,
        int maxValueBytes,
        Ddl ddl,
        AgentSettings distribution,
        Deliver.Style style,
        ServerEntries servers,
        DistributorEntries distributors) {
    static int valueSize(Entry entry) {
        return entry.bytes("1", "1GB");
    }

    static Entry.Keys keys(Entry entry) {
        return entry.keys(
                "distributor",
                "publication",
                "server",
                "articles",
                "sync",
                "schedule",
                "existing",
                "protect",
                "agent",
                "snapshot",
                "deliver",
                "ddl",
                "distribution",
                "pass_over",
                "events",
                "tracking",
                "validate");
    }

    Subscription read(String name, Entry entry) {
        Entry.Keys keys = keys(entry);
        Server server = keys.required("server").reference("server", servers.servers());
        if (PullerEngine.is(server)) {
            throw keys.required("server")
                    .error("server \"" + server + "\" has `pull: true`, so its subscriptions are made at its puller");
        }
        Deliver deliver = DeliverEntries.read(name, keys, server, style);
        Subscription.Sync sync = keys.choice("sync", Subscription.Sync.AUTOMATIC);
        Publication publication = keys.optional("distributor").isPresent()
                ? distributors.pulled(keys)
                : keys.required("publication").reference("publication", servers.publications());
        if (!servers.restrictions()
                .getOrDefault(publication.name(), Set.of(server.name()))
                .contains(server.name())) {
            throw keys.required("server")
                    .error(
                            "publication \"%s\" is restricted, and its `restricted_to` doesn't name server \"%s\", where subscription \"%s\" would take it"
                                    .formatted(publication.name(), server, name));
        }
        if (sync != Subscription.Sync.REFRESH
                && !Engines.publishing(publication.server()).hasLog()) {
            throw keys.optional("sync")
                    .orElse(entry)
                    .error("Offprint reads no log of server \"" + publication.server()
                            + "\", so its subscriptions need `sync: refresh`, and can deliver only rows");
        }
        return new Subscription(
                name,
                publication,
                server,
                keys.optional("articles")
                        .map(articles -> ArticleEntries.patterns(articles.list()))
                        .orElse(null),
                sync,
                keys.optional("schedule")
                        .map(schedule -> schedule(schedule, sync))
                        .orElse(sync == Subscription.Sync.REFRESH ? Schedule.ON_DEMAND : Schedule.CONTINUOUS),
                keys.choice("existing", Existing.FAIL),
                keys.optional("protect").map(Entry::flag).orElse(false),
                keys.optional("agent")
                        .map(agent ->
                                agent.oneOf(List.of("shared", "independent")).equals("independent"))
                        .orElse(false),
                snapshot(
                        name,
                        keys.optional("distributor").isPresent(),
                        keys.section(
                                "snapshot",
                                "commit_rows",
                                "buffer",
                                "threads",
                                "ranges",
                                "timeout",
                                "rate",
                                "max_value_size",
                                "load",
                                "publisher",
                                "subscriber",
                                "folder")),
                AgentEntries.ddl(keys, ddl),
                AgentEntries.distribution(keys, distribution),
                keys.list("pass_over").stream()
                        .map(conflict -> conflict.oneOf(Conflict.class))
                        .collect(toSet()),
                deliver);
    }

    private static Schedule schedule(Entry entry, Subscription.Sync sync) {
        if (sync == Subscription.Sync.NONE) {
            throw entry.error("`sync: none` takes no snapshot, so it has no `schedule`");
        }
        return entry.schedule();
    }

    private SnapshotSettings snapshot(String name, boolean pulled, Entry.Keys keys) {
        if (pulled) {
            keys.refuse("publisher", "a pull subscription can't run SQL on its publisher");
        }
        Entry.Keys publisher = keys.section("publisher", "before", "after", "rollback");
        return new SnapshotSettings(
                keys.optional("commit_rows").map(Entry::count).orElse(0L),
                keys.optional("buffer")
                        .map(buffer -> buffer.bytes("1KB", "512MB"))
                        .orElse(SnapshotSettings.DEFAULT_BUFFER_BYTES),
                keys.choice("threads", SnapshotSettings.Threads.SEPARATE),
                keys.optional("ranges")
                        .map(ranges -> ranges.count(1, SnapshotSettings.MOST_RANGES))
                        .orElse(SnapshotSettings.DEFAULT_RANGES),
                keys.optional("timeout").map(Entry::duration).orElse(Duration.ZERO),
                keys.optional("rate")
                        .map(rate -> rate.bytes() == 0 ? 0L : rate.bytes("16KB", "1GB"))
                        .orElse(0L),
                keys.optional("max_value_size")
                        .map(SubscriptionEntries::valueSize)
                        .orElse(maxValueBytes),
                keys.choice("load", SnapshotSettings.Load.BULK),
                hooks(publisher),
                hooks(keys.section("subscriber", "before", "after")),
                publisher.optional("rollback").map(Entry::flag).orElse(true),
                // Two subscriptions may name one folder, and must not overwrite each other's files.
                keys.optional("folder")
                        .map(given -> folder.resolve(given.text()))
                        .orElse(data.resolve("snapshots"))
                        .resolve(URLEncoder.encode(name, UTF_8).replace(".", "%2E"))
                        .normalize());
    }

    private static SnapshotSettings.Hooks hooks(Entry.Keys keys) {
        return new SnapshotSettings.Hooks(
                keys.optional("before").map(Entry::text).orElse(null),
                keys.optional("after").map(Entry::text).orElse(null));
    }
}
