package dev.offprint.jdbc.any;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.LogSink;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Name;
import java.util.Collection;
import java.util.List;

/** For a publisher whose log Offprint doesn't read. The configuration has refused all that would ask for it. */
record NoCapture(Server server) implements Capture {
    private ReplicationException refusal() {
        return ReplicationException.stop(
                "Offprint reads no log of server \"" + server + "\", so its subscriptions need `sync: refresh`");
    }

    @Override
    public List<Finding> check(Collection<Demand> demands) {
        return List.of(Finding.problem(refusal().message(), null));
    }

    @Override
    public List<String> script(Collection<Demand> demands) {
        return List.of();
    }

    @Override
    public void widen(Collection<Demand> demands) {
        throw refusal();
    }

    @Override
    public void narrow(Collection<Name> kept) {}

    @Override
    public Bookmark start(Lifetime lifetime) {
        throw refusal();
    }

    @Override
    public Bounds bounds(Bookmark stored) {
        throw refusal();
    }

    @Override
    public void watch() {}

    @Override
    public long mark() {
        throw refusal();
    }

    @Override
    public boolean hasUnreadChanges(Bookmark stored) {
        throw refusal();
    }

    @Override
    public Snapshot snapshot(Collection<Name> tables, Lifetime lifetime) {
        throw refusal();
    }

    @Override
    public void read(Bookmark stored, LogSink sink, Lifetime lifetime) {
        throw refusal();
    }

    @Override
    public void stop() {}

    @Override
    public String removal(String storeId) {
        return "";
    }

    @Override
    public void remove(String storeId) {}
}
