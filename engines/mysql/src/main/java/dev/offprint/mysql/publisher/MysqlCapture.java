package dev.offprint.mysql.publisher;

import dev.offprint.core.Ids;
import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.LogSink;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Name;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import dev.offprint.core.store.StoredLog;
import dev.offprint.jdbc.Control;
import dev.offprint.mysql.binlog.Dump;
import dev.offprint.mysql.binlog.Point;
import dev.offprint.mysql.catalog.ForeignKeys;
import dev.offprint.mysql.catalog.Prerequisites;
import dev.offprint.mysql.catalog.Structure;
import dev.offprint.mysql.catalog.Tables;
import dev.offprint.mysql.codec.Transcoders;
import dev.offprint.mysql.connect.Flavor;
import dev.offprint.mysql.connect.MysqlUrl;
import dev.offprint.mysql.connect.Sessions;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Follows the server's own binary log, so it puts nothing on the publisher, and can't make it keep anything. */
final class MysqlCapture implements Capture {
    private final Server server;
    private final Control control;
    private final Transcoders transcoders;
    private final Lifetime lifetime;
    private final Tracking tracking;
    private final String storeId;
    private final long replicaId;

    /** Some point of this log, which says by what all its places are counted. */
    private final Shelf<String> sort;

    MysqlCapture(
            Server server, Control control, Transcoders transcoders, String storeId, Catalog notes, Lifetime lifetime) {
        this.server = server;
        this.control = control;
        this.transcoders = transcoders;
        this.lifetime = lifetime;
        this.storeId = storeId;
        tracking = new Tracking(notes);
        sort = notes.shelf("sort", String.class);
        // Far above the ids that people give their servers.
        replicaId = Long.parseLong(Ids.of(storeId, server.name()).substring(0, 8), 16) | 1L << 30;
    }

    private Point end() {
        return control.get(sql -> sort.get("")
                .map(text -> Point.parse(text).end(sql))
                .orElseGet(() -> Point.now(sql, MysqlUrl.parse(server).byFile())));
    }

    @Override
    public List<Finding> check(Collection<Demand> demands) {
        return control.get(sql -> Prerequisites.forCapturing(server, sql, Demand.tables(demands), () -> {
            try (Dump probe = new Dump(server, Point.now(sql, true), 0, () -> {}, lifetime)) {
                var unused = probe.next(table -> false);
            }
        }));
    }

    @Override
    public List<String> script(Collection<Demand> demands) {
        return check(demands).stream()
                .filter(Finding::isProblem)
                .flatMap(finding -> Stream.ofNullable(finding.remedy()))
                .map(remedy -> remedy.matches("(SET|GRANT) .*") ? remedy : "-- " + remedy)
                .distinct()
                .toList();
    }

    @Override
    public void widen(Collection<Demand> demands) {
        if (sort.get("").isEmpty()) {
            sort.put("", end().text());
        }
        List<Name> tables = Demand.tables(demands);
        long before = mark();
        Map<Name, Optional<Structure>> found = describe(tables);
        long place = mark();
        // Other subscriptions' rows are read by this description too, so it must be that of the very place.
        if (place != before && !found.equals(describe(tables))) {
            throw altered();
        }
        tracking.widen(demands, found, place);
    }

    private Map<Name, Optional<Structure>> describe(Collection<Name> tables) {
        return control.get(sql -> ForeignKeys.reaching(sql, tables));
    }

    private static ReplicationException altered() {
        return ReplicationException.busy("a table was altered as its snapshot began");
    }

    @Override
    public void narrow(Collection<Name> kept) {
        tracking.keepOnly(kept);
    }

    @Override
    public Bookmark start(Lifetime starting) {
        Point end = end();
        return new Bookmark(end.place(), Json.write(new Cursor(end.text(), "", 0)));
    }

    @Override
    public Bounds bounds(Bookmark stored) {
        Point point = Cursor.of(stored).point();
        tracking.stored(stored.place());
        return control.get(sql -> {
            if (sql.number("select @@log_bin") == 0) {
                throw ReplicationException.logLost(
                        "log_bin was turned off on publisher \"" + server + "\", so its changes since are in no log");
            }
            long end = point.end(sql).place();
            if (end >= stored.place() && !point.isKept(sql)) {
                throw ReplicationException.logLost(
                        "the binary log of publisher \"%s\" was purged or reset before Offprint had read it, so the changes after %s are lost. A longer binlog_expire_logs_seconds keeps more"
                                .formatted(server, point.text()));
            }
            return new Bounds("the binary log", stored.place(), end);
        });
    }

    /** A database that subscribes too is known to others by its identity, which must therefore stay. */
    @Override
    public boolean survivesFailover(Bookmark stored) {
        Cursor cursor = Cursor.of(stored);
        return !(cursor.point() instanceof Point.InFile)
                && control.get(sql -> Flavor.of(sql).maria() == cursor.point() instanceof Point.MariaGtids
                        && sql.number("select @@log_bin") == 1
                        && (!Flavor.of(sql).maria() || cursor.earlier(sql).isPresent())
                        && Tables.describe(sql, List.of(Name.of(Sessions.ROUTE_TABLE)))
                                .isEmpty());
    }

    @Override
    public void watch() {
        // Every change to a table's definition is in the log.
    }

    @Override
    public long mark() {
        return end().place();
    }

    @Override
    public boolean hasUnreadChanges(Bookmark stored) {
        Point from = Cursor.of(stored).point();
        if (mark() <= stored.place()) {
            return false;
        }
        // The log is the whole server's, so only reading it tells.
        AtomicBoolean found = new AtomicBoolean();
        try (Lifetime looking = lifetime.child()) {
            LogSink noting = new NotingSink(mark(), () -> found.set(true), looking);
            try (BinlogReader reader = new BinlogReader(
                    server,
                    control,
                    contents(tracking.scratch(), stored, noting),
                    new Cursor(from.text(), "", 0),
                    noting,
                    looking)) {
                reader.run(bounds(stored), 0);
            }
        }
        // A reading also ends quietly when its caller gives up.
        lifetime.check();
        return found.get();
    }

    @Override
    public Snapshot snapshot(Collection<Name> tables, Lifetime reading) {
        Point counted = Point.parse(sort.get("").orElseThrow(StoredLog::beingBegunAnew));
        Set<Name> ancestors = tracking.withAncestors(tables);
        Set<Name> related = new LinkedHashSet<>(tables);
        tracking.at(Long.MAX_VALUE).tables().stream()
                .filter(table -> table.known().isPresent() && ancestors.contains(table.name()))
                .forEach(table -> related.add(table.name()));
        MysqlSnapshot snapshot = new MysqlSnapshot(
                server, control, transcoders, tables, new MysqlSnapshot.Anchor(counted, related), reading);
        try {
            // An alteration between the two descriptions would be before the snapshot in the log, and so be passed
            // over.
            Map<Name, Optional<Structure>> now = describe(tables);
            boolean same = snapshot.tables().stream()
                    .allMatch(table -> now.getOrDefault(table.name(), Optional.empty())
                            .filter(structure -> structure.described().table().equals(table))
                            .isPresent());
            if (!same || !tracking.confirm(now, snapshot.place())) {
                throw altered();
            }
            return snapshot;
        } catch (RuntimeException e) {
            snapshot.close();
            throw e;
        }
    }

    private Contents contents(Tracking known, Bookmark stored, LogSink sink) {
        known.rewind(stored.place());
        return new Contents(known, control, transcoders, sink);
    }

    @Override
    public void read(Bookmark stored, LogSink sink, Lifetime reading) {
        try (BinlogReader reader =
                new BinlogReader(server, control, contents(tracking, stored, sink), Cursor.of(stored), sink, reading)) {
            reader.run(bounds(stored), replicaId);
        }
    }

    @Override
    public void stop() {
        tracking.keepOnly(List.of());
        sort.remove("");
        tracking.stored(0);
    }

    @Override
    public String removal(String store) {
        return "";
    }

    @Override
    public void remove(String store) {
        if (storeId.equals(store)) {
            stop();
        }
    }
}
