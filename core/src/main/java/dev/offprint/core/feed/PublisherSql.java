package dev.offprint.core.feed;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.SnapshotSettings;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Snapshot;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The user's SQL around a snapshot, on the publisher. By default it runs in the snapshot's own transaction, which
 * commits only if the snapshot succeeds. That begins after the snapshot is taken, since taking it waits for every
 * transaction that has written.
 */
record PublisherSql(Publisher publisher, SnapshotSettings settings, Lifetime lifetime) {
    boolean isEmpty() {
        return settings.publisher().equals(SnapshotSettings.Hooks.NONE);
    }

    void beforeSnapshot() {
        if (!settings.publisherRollsBack()) {
            run(settings.publisher().before(), sql -> publisher.run(sql, lifetime));
        }
    }

    void afterTaking(Snapshot snapshot) {
        if (settings.publisherRollsBack()) {
            run(settings.publisher().before(), snapshot::run);
        }
    }

    void conclude(Snapshot snapshot) {
        if (settings.publisherRollsBack()) {
            run(settings.publisher().after(), snapshot::run);
        }
    }

    void finish(Snapshot snapshot) {
        if (settings.bindsPublisher()) {
            snapshot.commit();
        } else {
            run(settings.publisher().after(), sql -> publisher.run(sql, lifetime));
        }
    }

    private static void run(@Nullable String sql, Consumer<String> runner) {
        try {
            Optional.ofNullable(sql).ifPresent(runner);
        } catch (ReplicationException e) {
            throw e.during("the snapshot's SQL on the publisher");
        }
    }
}
