package dev.offprint.mysql.publisher;

import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.LogSink;
import dev.offprint.core.model.Transaction;
import dev.offprint.jdbc.Control;
import dev.offprint.mysql.binlog.Dump;
import dev.offprint.mysql.binlog.Event;
import dev.offprint.mysql.binlog.Point;
import dev.offprint.mysql.binlog.Query;
import dev.offprint.mysql.binlog.TableMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One reading of the log, from a store's bookmark on. */
final class BinlogReader implements Groups.Listener, AutoCloseable {
    private static final int MOST_PREPARED = 64;

    private final Server server;
    private final Control control;
    private final Contents contents;
    private final LogSink sink;
    private final Lifetime lifetime;
    private final Groups groups = new Groups(this);
    private final Map<String, Held> prepared = new HashMap<>();
    private final Cursor stored;
    private final long storedPlace;

    /** After the last transaction, before it, and after the one under way as far as its GTID says. */
    private Point at;

    private @Nullable Point before;
    private Point next;
    private long place;
    private long stamp;
    private Point.InFile file = new Point.InFile("", 0);
    private boolean verifying;
    private boolean started;

    BinlogReader(Server server, Control control, Contents contents, Cursor stored, LogSink sink, Lifetime lifetime) {
        this.server = server;
        this.control = control;
        this.contents = contents;
        this.stored = stored;
        this.sink = sink;
        this.lifetime = lifetime;
        Optional<Point> earlier = control.get(stored::earlier);
        verifying = earlier.isPresent();
        at = earlier.orElseGet(stored::point);
        next = at;
        place = at.place();
        storedPlace = stored.point().place();
    }

    /** Returns only when the lifetime ends. */
    void run(Capture.Bounds bounds, long replicaId) {
        try (Dump dump = new Dump(server, at, replicaId, this::idle, lifetime)) {
            // What is held may belong to a table that is captured by the time it commits.
            Predicate<TableMap.Head> wanted = head ->
                    (!verifying && contents.follows(head, place)) || (groups.isHolding() && contents.isOwn(head));
            for (Event event = dump.next(wanted); event != null; event = dump.next(wanted)) {
                accept(event);
                if (!started && !verifying) {
                    sink.start(bounds, this::bookmark);
                    started = true;
                }
            }
            throw new ReplicationException(
                    ReplicationException.Kind.UNREACHABLE,
                    "lost server \"" + server + "\": it ended the stream of its log",
                    null);
        } catch (ReplicationException e) {
            idle();
            if (!lifetime.hasEnded()) {
                throw e;
            }
        }
    }

    private void idle() {
        if (started) {
            sink.idle();
        }
    }

    private String bookmark() {
        return Json.write(
                before == null
                        ? new Cursor(place < storedPlace ? stored.at() : at.text(), stored.before(), stored.stamp())
                        : new Cursor(at.text(), before.text(), stamp));
    }

    private void accept(Event event) {
        file = file.after(event);
        if (event.kind() == Event.Kind.GTID) {
            // A crash can leave a transaction unfinished at the end of a file.
            if (groups.isOpen() && started) {
                sink.rollback();
            }
            next = at.with(event);
        }
        groups.accept(event);
        if (event.kind() == Event.Kind.HEARTBEAT
                && verifying
                && !groups.isOpen()
                && control.get(at::end).place() <= place) {
            throw diverged();
        }
        if (at instanceof Point.InFile && !groups.isOpen() && file.place() > place) {
            at = file;
            place = file.place();
            if (started) {
                sink.progress(place);
            }
        }
    }

    private ReplicationException diverged() {
        return ReplicationException.logLost(
                "publisher \"" + server
                        + "\" was restored from a backup or replaced: its log no longer holds the last transaction that the store took from it");
    }

    @Override
    public void content(Event event) {
        if (!verifying) {
            contents.accept(event, place);
        }
    }

    @Override
    public void commit(Event last) {
        Point previous = at;
        Point reached = at instanceof Point.InFile ? file : next;
        if (reached.place() <= place) {
            throw ReplicationException.logLost(
                    "publisher \"%s\" logged a GTID out of order after %s, so GTIDs don't say where a reader is. Turn gtid_strict_mode on, or add ?position=file to its URL"
                            .formatted(server, at.text()));
        }
        at = reached;
        place = at.place();
        if (verifying) {
            if (groups.stamp() != stored.stamp() || place > storedPlace) {
                throw diverged();
            }
            verifying = false;
            return;
        }
        before = previous;
        stamp = groups.stamp();
        contents.tidy();
        // The log has only seconds. A commit of this very second is taken to be from just now.
        long now = Transaction.nowMicros();
        sink.commit(place, now / 1_000_000 - last.seconds() <= 1 ? now : last.seconds() * 1_000_000);
    }

    @Override
    public void rollback(Event last) {
        if (started) {
            sink.rollback();
        }
        commit(last);
    }

    @Override
    public void prepare(String xid, Held events, Event last) {
        // Those that aren't kept are looked up again at their commit.
        Optional.ofNullable(prepared.size() < MOST_PREPARED ? prepared.put(xid, events) : events)
                .ifPresent(Held::close);
        commit(last);
    }

    @Override
    public void verdict(Query.Verdict verdict, Event last) {
        Optional<Held> rows = Optional.ofNullable(prepared.remove(verdict.xid()));
        if (verdict.commits() && !verifying) {
            rows = rows.or(() -> PreparedSearch.find(server, control, verdict.xid(), file, lifetime));
            rows.ifPresentOrElse(
                    held -> held.read(this::content),
                    () -> contents.lose(
                            "an XA transaction has committed whose rows were in a log file that was purged", place));
        }
        rows.ifPresent(Held::close);
        commit(last);
    }

    @Override
    public void close() {
        groups.close();
        prepared.values().forEach(Held::close);
    }
}
