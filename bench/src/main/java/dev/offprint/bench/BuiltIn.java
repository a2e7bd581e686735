package dev.offprint.bench;

import dev.offprint.core.model.Transaction;
import dev.offprint.jdbc.Sql;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** PostgreSQL's own logical replication, in binary. Its clock starts only when its worker has connected. */
record BuiltIn(Track track, List<String> databases) implements Contender {
    @Override
    public void prepare() {
        boolean snapshot = track.workload == Workload.SNAPSHOT;
        String dump = track.subscriber.data().resolveSibling("dump").toString();
        track.subscriber.run(
                "pg_dump",
                "--no-publications",
                "--exclude-schema=offprint",
                "--schema=public",
                "--clean",
                "--if-exists",
                snapshot ? "--schema-only" : "--no-owner",
                "--file=" + dump,
                track.publisher.url(Track.DATABASE));
        for (String database : databases) {
            track.subscriber.run(
                    "psql", "--quiet", "--set=ON_ERROR_STOP=1", "--file=" + dump, track.subscriber.url(database));
            Track.run(
                    track.subscriber,
                    database,
                    "create subscription %s connection '%s' publication everything with (enabled = false, binary = true, copy_data = %s)"
                            .formatted(database, track.publisher.url(Track.DATABASE), snapshot));
        }
    }

    @Override
    public Duration drain() {
        start();
        String connected =
                "select (extract(epoch from min(backend_start)) * 1000000)::int8 from pg_stat_replication having count(*) > 0";
        long startMicros;
        try (Sql sql = track.publisher.connect(Track.DATABASE)) {
            Track.await(() -> sql.exists(connected));
            startMicros = sql.number(connected);
        }
        for (String database : databases) {
            try (Sql sql = track.subscriber.connect(database)) {
                Track.await(
                        () -> sql.exists(
                                "select from finish where not exists (select from pg_subscription_rel where srsubstate in ('i', 'd'))"));
            }
        }
        return Duration.of(Transaction.nowMicros() - startMicros, ChronoUnit.MICROS);
    }

    @Override
    public void start() {
        databases.forEach(
                database -> Track.run(track.subscriber, database, "alter subscription " + database + " enable"));
    }

    @Override
    public void stop() {
        databases.forEach(database -> Track.run(track.subscriber, database, "drop subscription " + database));
    }
}
