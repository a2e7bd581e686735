package dev.offprint.postgres.publisher;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.core.store.Catalog;
import dev.offprint.jdbc.Control;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.Candidates;
import dev.offprint.postgres.catalog.Descriptions;
import dev.offprint.postgres.catalog.Relations;
import dev.offprint.postgres.connect.Connections;
import dev.offprint.postgres.connect.PostgresUrl;
import dev.offprint.postgres.connect.Quoting;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** A PostgreSQL database that publishes. */
public final class PostgresPublisher implements Publisher {
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);

    // Whoever queues behind a lock that Offprint waits for waits this long at most. A marker must be flushed to be
    // read, but needn't wait for a standby.
    private static final String SETTINGS = "set lock_timeout = '200ms'; set synchronous_commit = local";

    private final Server server;
    private final Control control;

    public PostgresPublisher(Server server, Lifetime lifetime) {
        this.server = server;
        this.control = new Control(own -> openControl(server, own), lifetime);
    }

    private static Sql openControl(Server server, Lifetime lifetime) {
        Sql opened = Connections.openWith(server, SETTINGS, lifetime);
        return Connections.configured(opened, () -> {
            Connections.limitSilence(
                    opened,
                    Collections.max(
                            List.of(LONGEST_SILENCE, PostgresUrl.parse(server).silence())));
        });
    }

    @Override
    public String identity() {
        return control.get(Connections::identity);
    }

    @Override
    public String defaultSchema() {
        return Quoting.PUBLIC;
    }

    @Override
    public List<Candidate> candidates() {
        return control.get(Candidates::of);
    }

    @Override
    public List<Table> describe(Collection<Name> tables) {
        return control.get(sql -> Descriptions.of(sql, Relations.named(sql, tables, "")));
    }

    @Override
    public String instance() {
        return control.get(Connections::instance);
    }

    @Override
    public List<Finding> checkReading(Collection<Name> tables) {
        return control.get(sql -> Prerequisites.forReading(server, sql, Relations.named(sql, tables, "")));
    }

    @Override
    public long run(String script, Lifetime lifetime) {
        try (Sql sql = Connections.openOnOwnPath(server, lifetime)) {
            return sql.executeCounting(script);
        }
    }

    @Override
    public Snapshot detachedSnapshot(Collection<Name> tables, Lifetime lifetime) {

        return new PostgresSnapshot(server, control, tables, null, lifetime);
    }

    @Override
    public Capture capture(String storeId, Catalog notes) {
        return new PostgresCapture(server, control, storeId, notes);
    }

    @Override
    public void close() {
        control.close();
    }
}
