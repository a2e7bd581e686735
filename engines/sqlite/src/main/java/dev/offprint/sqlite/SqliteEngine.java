package dev.offprint.sqlite;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Engine;
import dev.offprint.core.engine.Subscriber;
import java.util.List;

/** SQLite, as a subscriber. */
public final class SqliteEngine implements Engine.Subscribing {
    @Override
    public String name() {
        return "sqlite";
    }

    @Override
    public List<String> urlPrefixes() {
        return List.of("sqlite:", "jdbc:sqlite:");
    }

    @Override
    public void validate(Server server) {
        SqliteFile.of(server);
    }

    @Override
    public Subscriber subscriber(Server server, Lifetime lifetime) {
        return new SqliteSubscriber(SqliteFile.of(server), lifetime);
    }
}
