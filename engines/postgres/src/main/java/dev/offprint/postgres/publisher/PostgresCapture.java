package dev.offprint.postgres.publisher;

import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.LogSink;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Name;
import dev.offprint.core.store.Catalog;
import dev.offprint.jdbc.Control;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.Relations;
import dev.offprint.postgres.codec.Encodings;
import dev.offprint.postgres.connect.Connections;
import dev.offprint.postgres.connect.Line;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A publication and a replication slot of one name, which is unique to a store and a database. */
final class PostgresCapture implements Capture {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresCapture.class);

    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(50);
    private static final int LOOKS_BEFORE_SAYING = 20;

    private final Server server;
    private final Control control;
    private final String storeId;
    private final SchemaWatch watch;
    private final ReentrantLock temporarySlot = new ReentrantLock();

    /** Set once the log held a type that can't travel in binary, though no captured table has it any more. */
    private volatile boolean needsText;

    PostgresCapture(Server server, Control control, String storeId, Catalog notes) {
        this.server = server;
        this.control = control;
        this.storeId = storeId;
        this.watch = new SchemaWatch(control, this::name, notes);
    }

    private String name(Sql sql) {
        return prefix(storeId)
                + Ids.of(server.name(), sql.constant("select oid from pg_database where datname = current_database()"));
    }

    private static String prefix(String storeId) {
        return "offprint_" + storeId + "_";
    }

    @Override
    public List<Finding> check(Collection<Demand> demands) {
        return control.get(sql -> {
            String name = name(sql);
            List<Wanted> relations = Wanted.of(sql, demands, name);
            List<Step> steps = SetUp.plan(sql, name, relations, SetUp.Runner.OFFPRINT);
            List<Finding> findings = Prerequisites.forCapturing(server, sql, name, relations, steps);
            steps.forEach(step -> findings.add(Finding.change(step.purpose())));
            if (!Slots.exists(sql, name)) {
                findings.add(Finding.change("create the replication slot " + name));
            }
            return findings;
        });
    }

    @Override
    public List<String> script(Collection<Demand> demands) {
        return control.get(sql -> {
            String name = name(sql);
            List<Wanted> relations = Wanted.of(sql, demands, name);
            List<String> script = new ArrayList<>(List.of("SET lock_timeout = '1s';"));
            Prerequisites.forCapturing(server, sql, name, relations, List.of()).stream()
                    .filter(finding -> finding.severity() == Finding.Severity.PROBLEM)
                    .flatMap(finding -> Stream.ofNullable(finding.remedy()))
                    .filter(remedy -> remedy.startsWith("ALTER ") || remedy.startsWith("GRANT "))
                    .map(remedy -> remedy.replace("; then restart", "; -- then restart"))
                    .distinct()
                    .forEach(script::add);
            SetUp.plan(sql, name, relations, SetUp.Runner.DBA).forEach(step -> script.add(step.script()));
            return script;
        });
    }

    @Override
    public void widen(Collection<Demand> demands) {
        setUp(demands);
        watch.add(demands);
    }

    /** Returns whether there was anything to do. Each step lets go of the connection, which the log reader shares. */
    private boolean setUp(Collection<Demand> demands) {
        Deque<Step> steps = new ArrayDeque<>(plan(demands));
        boolean any = !steps.isEmpty();
        while (!steps.isEmpty()) {
            Step step = steps.remove();
            try {
                control.run(step::run);
            } catch (ReplicationException e) {
                if (e.isTransient()) {
                    throw e;
                }
                // It may be done already, by a try whose answer was lost with its connection.
                steps = new ArrayDeque<>(plan(demands));
                if (steps.stream().map(Step::purpose).anyMatch(step.purpose()::equals)) {
                    throw e;
                }
            }
        }
        return any;
    }

    private List<Step> plan(Collection<Demand> demands) {
        return control.get(
                sql -> SetUp.plan(sql, name(sql), Wanted.of(sql, demands, name(sql)), SetUp.Runner.OFFPRINT));
    }

    @Override
    public void narrow(Collection<Name> kept) {
        watch.keepOnly(kept);
        control.run(sql -> new TearDown(sql, server).narrow(name(sql), Relations.named(sql, kept, name(sql))));
    }

    @Override
    public Bookmark start(Lifetime lifetime) {
        String name = control.get(this::name);
        control.run(sql -> Slots.drop(sql, name));
        try (Lifetime link = new Lifetime();
                Line replication = Connections.openReplication(server, link)) {
            // From 17 on, standbys that are set up for it keep a copy of the slot.
            String options = Connections.version(replication.sql()) >= 17
                    ? "(SNAPSHOT 'nothing', FAILOVER true)"
                    : "NOEXPORT_SNAPSHOT";
            long place = Slots.create(server, replication.sql(), name + " LOGICAL pgoutput " + options, lifetime)
                    .place();
            watch.markers().startAt(place);
            return new Bookmark(place, "");
        }
    }

    @Override
    public Bounds bounds(Bookmark stored) {
        return control.get(sql -> {
            String name = name(sql);
            Bounds bounds = Slots.bounds(server, sql, name);
            if (!SetUp.isIntact(sql, name)) {
                throw ReplicationException.logLost(
                        "publication %s on publisher \"%s\" was dropped or altered, so the log has left out changes"
                                .formatted(name, server));
            }
            return bounds;
        });
    }

    @Override
    public OptionalLong heldBytes() {
        return control.get(sql -> Slots.heldBytes(sql, name(sql)));
    }

    @Override
    public void watch() {
        List<Demand> unfit = watch.lookAtAll();
        watch.markers()
                .settle(() ->
                        control.get(sql -> Slots.bounds(server, sql, name(sql))).released());
        try {
            if (!unfit.isEmpty() && setUp(unfit)) {
                watch.lookAtAll();
            }
        } catch (ReplicationException e) {
            LOG.warn("publisher {}: {}; `offprint check` has the remedy", server, e.message());
        }
    }

    @Override
    public long mark() {
        return control.get(sql -> Markers.emit(sql, ""));
    }

    @Override
    public boolean hasUnreadChanges(Bookmark stored) {
        return watch.differs() || control.get(sql -> sql.exists("""
                select from pg_logical_slot_peek_binary_changes(?, null, null, 'proto_version', '1', 'publication_names', ?)
                where chr(get_byte(data, 0)) in ('I', 'U', 'D', 'T') limit 1""", name(sql), name(sql)));
    }

    @Override
    public Snapshot snapshot(Collection<Name> tables, Lifetime lifetime) {
        Snapshot snapshot = export(tables, lifetime);
        try {
            // A change from before the snapshot whose marker comes after it would stop the new copy for nothing.
            watch.lookAtAll();
            if (watch.markers().hasLossAfter(snapshot.place(), tables)) {
                throw ReplicationException.busy("a table was altered as its snapshot began");
            }
            mark();
            awaitStandbys(snapshot.place(), lifetime);
            return snapshot;
        } catch (RuntimeException e) {
            snapshot.close();
            throw e;
        }
    }

    /**
     * The server holds its log back for some standbys, but not a snapshot. After a failover, one that was ahead of them would
     * hold commits that are lost, and pass over those that take their places.
     */
    private void awaitStandbys(long place, Lifetime lifetime) {
        for (int looks = 1; control.get(sql -> Slots.isAheadOfStandbys(sql, place)); looks++) {
            if (looks == LOOKS_BEFORE_SAYING) {
                LOG.info("publisher {}: a snapshot waits for the standbys in synchronized_standby_slots", server);
            }
            lifetime.sleep(BETWEEN_LOOKS);
            lifetime.check();
        }
    }

    /** Only a new slot gives a snapshot with its exact place in the log. It goes again as soon as that is taken over. */
    private Snapshot export(Collection<Name> tables, Lifetime lifetime) {
        String slot = "offprint_snapshot_" + Ids.random();
        lifetime.lock(temporarySlot);
        try (Lifetime link = new Lifetime();
                Line replication = Connections.openReplication(server, link)) {
            Slots.Start start = Slots.create(
                    server, replication.sql(), slot + " TEMPORARY LOGICAL pgoutput EXPORT_SNAPSHOT", lifetime);
            Snapshot snapshot = new PostgresSnapshot(server, control, tables, start, lifetime);
            replication.sql().execute("DROP_REPLICATION_SLOT " + slot);
            return snapshot;
        } finally {
            temporarySlot.unlock();
        }
    }

    @Override
    public void read(Bookmark stored, LogSink sink, Lifetime lifetime) {
        try (LogStream stream = new LogStream(server, lifetime)) {
            String name = control.get(this::name);
            watch.lookUnlessJustDone();
            Encoding encoding = needsText ? Encodings.TEXT : Encodings.of(watch.types());
            stream.start(name, encoding);
            Bounds bounds = bounds(stored);
            watch.markers().settle(bounds::released);
            sink.start(bounds, () -> "");
            stream.read(new PgOutput(encoding, watch, control, sink), sink);
        } catch (PgOutput.NeedsText e) {
            needsText = true;
            LOG.debug("publisher {}: reading the log as text from now on", server);
            throw ReplicationException.busy("a new table or column has a type that needs the log as text");
        }
    }

    @Override
    public void stop() {
        control.run(sql -> Slots.drop(sql, name(sql)));
        watch.keepOnly(List.of());
    }

    @Override
    public String removal(String store) {
        return control.get(sql -> String.join("\n", sql.strings("""
                select format('SELECT pg_drop_replication_slot(%L);', slot_name) from pg_replication_slots where starts_with(slot_name, ?)
                union all select format('DROP PUBLICATION %I;', pubname) from pg_publication where starts_with(pubname, ?)""", prefix(store), prefix(store))));
    }

    @Override
    public void remove(String store) {
        if (store.equals(storeId)) {
            stop();
            // A database that was restored under a new oid has brought a publication of its old name.
            control.run(sql -> new TearDown(sql, server)
                    .remove(sql.strings(
                            "select pubname from pg_publication where starts_with(pubname, ?) and not exists (select from pg_replication_slots where slot_name = pubname and database = current_database())",
                            prefix(store))));
            return;
        }
        control.run(sql -> {
            // A slot that is being read belongs to a distributor that is alive, and refuses to be dropped.
            sql.strings(
                            "select slot_name from pg_replication_slots where starts_with(slot_name, ?) and database = current_database()",
                            prefix(store))
                    .forEach(slot -> Slots.dropIfIdle(sql, slot));
            new TearDown(sql, server)
                    .remove(sql.strings(
                            "select pubname from pg_publication where starts_with(pubname, ?)", prefix(store)));
        });
    }
}
