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
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.Candidates;
import dev.offprint.postgres.catalog.Descriptions;
import dev.offprint.postgres.catalog.Relations;
import dev.offprint.postgres.connect.Connections;
import dev.offprint.postgres.connect.Quoting;
import java.util.Collection;
import java.util.List;

/** A PostgreSQL database that publishes. */
public final class PostgresPublisher implements Publisher {
    private final Server server;
    private final Control control;

    public PostgresPublisher(Server server, Lifetime lifetime) {
        this.server = server;
        this.control = new Control(server, lifetime);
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
    public void run(String script, Lifetime lifetime) {
        try (Sql sql = Connections.openOnOwnPath(server, lifetime)) {
            sql.execute(script);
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
