package dev.offprint.mysql.publisher;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Checksums;
import dev.offprint.core.engine.Share;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Control;
import dev.offprint.jdbc.Sql;
import dev.offprint.mysql.binlog.Point;
import dev.offprint.mysql.catalog.Described;
import dev.offprint.mysql.catalog.Tables;
import dev.offprint.mysql.codec.MysqlType;
import dev.offprint.mysql.codec.Transcoders;
import dev.offprint.mysql.connect.Flavor;
import dev.offprint.mysql.connect.MysqlUrl;
import dev.offprint.mysql.connect.Sessions;
import dev.offprint.mysql.subscriber.MysqlChecksums;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One session's {@link ConsistentView}, from which tables are read in turn.
 *
 * <p>A table is locked against alteration while it is read, and on MariaDB, which with its log on lets go of no such lock
 * in a transaction, from then on. One without transactions is locked against writers until it has been read. A user's
 * statement that comes to wait for either lock ends it, and what is unread is copied later.
 */
final class MysqlSnapshot implements Snapshot {
    private static final Logger LOG = LoggerFactory.getLogger(MysqlSnapshot.class);
    private static final Duration YIELD_WITHIN = Duration.ofMillis(100);
    private static final String WAITERS =
            "select coalesce(db, ''), info, time from information_schema.processlist where state like 'Waiting for table%' and info is not null";

    /**
     * What a snapshot at a place in the log needs.
     *
     * @param sort a point of the sort that places are counted by
     * @param related the tables whose writes can change those that are read
     */
    record Anchor(Point sort, Set<Name> related) {}

    private record Waiter(String database, String statement, long seconds) {
        boolean mayWant(Name table) {
            return Pattern.compile(
                            "(?iu)(?<![\\w$])(" + Pattern.quote(table.name()) + "|drop\\s+(database|schema))(?![\\w$])")
                    .matcher(statement.replace("``", "`"))
                    .find();
        }
    }

    private final Server server;
    private final Control control;
    private final Transcoders transcoders;
    private final Lifetime lifetime;
    private final Lifetime stillness;
    private final Sql holder;
    private final boolean detached;
    private final long place;
    private final List<Table> tables;
    private final Map<Name, Table> byName = new HashMap<>();
    private final Map<String, Long> estimates = new HashMap<>();
    private final Set<Name> unsafe;
    private final Set<Name> unsafeUnread = ConcurrentHashMap.newKeySet();
    private final Set<Name> held = ConcurrentHashMap.newKeySet();
    private final ReentrantLock turn = new ReentrantLock();
    private volatile @Nullable Name reading;
    private @Nullable Sql writer;

    /** With no anchor, the snapshot is of now, and at no place. */
    MysqlSnapshot(
            Server server,
            Control control,
            Transcoders transcoders,
            Collection<Name> names,
            @Nullable Anchor anchor,
            Lifetime parent) {
        this.server = server;
        this.control = control;
        this.transcoders = transcoders;
        detached = anchor == null;
        lifetime = parent.child();
        stillness = lifetime.child();
        try {
            holder = Sessions.open(server, lifetime);
            List<Described> described = Tables.describe(holder, names);
            tables = described.stream().map(Described::table).toList();
            tables.forEach(table -> byName.put(table.name(), table));
            holder.list(
                    "select table_name, table_rows from information_schema.tables where table_schema = database()",
                    row -> estimates.put(row.getString(1), row.getLong(2)));
            unsafe = described.stream()
                    .filter(table -> !table.transactional())
                    .map(table -> table.table().name())
                    .collect(toSet());
            unsafeUnread.addAll(unsafe);
            holder.execute("set session transaction isolation level repeatable read");
            place = begin(anchor);
        } catch (RuntimeException e) {
            lifetime.close();
            throw e;
        }
        var unused = Threads.start("yield on " + server, this::yieldToUsers);
    }

    private long begin(@Nullable Anchor anchor) {
        if (!unsafe.isEmpty()) {
            TableLocks locks = new TableLocks(server, control, unsafe, stillness);
            stillness.onEnd(locks::close);
        }
        if (anchor == null) {
            holder.execute(ConsistentView.BEGIN);
            return 0;
        }
        return ConsistentView.begin(
                holder, anchor.sort(), () -> new TableLocks(server, control, anchor.related(), lifetime), lifetime);
    }

    private void yieldToUsers() {
        String database = MysqlUrl.parse(server).database();
        while (lifetime.sleep(YIELD_WITHIN)) {
            try {
                for (Waiter waiter : control.get(sql ->
                        sql.list(WAITERS, row -> new Waiter(row.getString(1), row.getString(2), row.getLong(3))))) {
                    String statement = waiter.statement().toLowerCase(Locale.ROOT);
                    Name table = reading;
                    boolean here =
                            waiter.database().equals(database) || statement.contains(database.toLowerCase(Locale.ROOT));
                    boolean atReading = table != null
                            && (statement.startsWith("flush") || (here && waiter.mayWant(table)))
                            && (!unsafe.contains(table) || waiter.seconds() >= 1);
                    boolean atHeld = here
                            && held.stream()
                                    .anyMatch(each ->
                                            waiter.mayWant(each) && (!unsafe.contains(each) || stillness.hasEnded()));
                    if (atReading || atHeld) {
                        lifetime.close();
                    } else if (here && waiter.seconds() >= 1) {
                        stillness.close();
                    }
                }
            } catch (ReplicationException e) {
                LOG.debug("can't see who waits for the snapshot", e);
            }
        }
    }

    @Override
    public long place() {
        return place;
    }

    @Override
    public List<Table> tables() {
        return tables;
    }

    @Override
    public long estimatedRows(Table table) {
        return estimates.getOrDefault(table.name().name(), 0L);
    }

    @Override
    public Encoding encoding(Table table) {
        return MysqlType.ENCODING;
    }

    @Override
    public void read(Table table, Consumer<Row> rows, Lifetime caller) {
        withHeld(table, () -> select(table, "true", rows), caller);
    }

    @Override
    public boolean readsAgain(Table table) {
        return !unsafe.contains(table.name());
    }

    @Override
    public Optional<Checksums<Row>> checksums(Table table, Table summed, Share share, Lifetime caller) {
        return MysqlChecksums.of(
                summed,
                Sessions.quote(table.name()),
                share,
                work -> withHeld(table, () -> killable(() -> work.accept(holder)), caller),
                (condition, rows) -> withHeld(table, () -> killable(() -> select(table, condition, rows)), caller));
    }

    /** The server doesn't notice a closed socket while it has nothing to send, and would keep its lock until the query's end. */
    private void killable(Runnable query) {
        long id = holder.number("select connection_id()");
        try (Lifetime.Registration ignored = lifetime.onEnd(() -> kill(id))) {
            query.run();
        }
    }

    private void kill(long id) {
        try {
            control.run(sql -> sql.execute("kill " + id));
        } catch (ReplicationException e) {
            LOG.debug("the snapshot's session has ended already", e);
        }
    }

    private void withHeld(Table table, Runnable work, Lifetime caller) {
        caller.lock(turn);
        try (Lifetime.Registration ignored = caller.onEnd(lifetime::close)) {
            reading = table.name();
            refuseUnlocked(table);
            // Text comes in its column's own character set, as it does in the log.
            holder.execute("savepoint reading; set character_set_results = null");
            try {
                holdDefinition(table.name());
                work.run();
                refuseUnlocked(table);
            } finally {
                if (!lifetime.hasEnded()) {
                    if (Flavor.of(holder).maria()) {
                        held.add(table.name());
                    }
                    holder.execute("set character_set_results = utf8mb4; rollback to savepoint reading");
                }
            }
            if (unsafeUnread.remove(table.name()) && unsafeUnread.isEmpty()) {
                stillness.close();
            }
        } catch (ReplicationException e) {
            throw lifetime.hasEnded() && e.kind() == ReplicationException.Kind.UNREACHABLE ? gaveWay(table) : e;
        } finally {
            reading = null;
            turn.unlock();
        }
    }

    /** The view doesn't hide an instant ALTER, whose effect the rows would then get again from the log. */
    private void holdDefinition(Name table) {
        try {
            holder.execute("select 1 from " + Sessions.quote(table) + " limit 0");
        } catch (ReplicationException e) {
            refuseAltered(table);
            throw e;
        }
        refuseAltered(table);
    }

    private void refuseAltered(Name table) {
        if (control.get(sql -> Tables.describe(sql, List.of(table))).stream()
                .noneMatch(now -> now.table().equals(byName.get(table)))) {
            throw ReplicationException.busy("table " + table + " was altered after its snapshot began");
        }
    }

    private void refuseUnlocked(Table table) {
        if (unsafe.contains(table.name()) && stillness.hasEnded()) {
            throw gaveWay(table);
        }
    }

    private ReplicationException gaveWay(Table table) {
        return ReplicationException.busy("the snapshot gave way to a statement on publisher \"" + server + "\""
                + (unsafe.contains(table.name())
                        ? ". The table has no transactions, so it can be copied only while nobody writes it: hold its writers, or make it InnoDB"
                        : ""));
    }

    private void select(Table table, String condition, Consumer<Row> rows) {
        List<Selected> columns = table.columns().stream()
                .map(column -> Selected.of(column, transcoders))
                .toList();
        int[] size = {64};
        holder.each(
                columns.stream()
                        .map(Selected::expression)
                        .collect(joining(
                                ", ", "select ", " from " + Sessions.quote(table.name()) + " where " + condition)),
                statement -> statement.setFetchSize(1),
                found -> {
                    Buffer out = new Buffer(size[0]).putShort(columns.size());
                    try {
                        for (int i = 0; i < columns.size(); i++) {
                            columns.get(i).put(found, i + 1, out);
                        }
                        size[0] = Math.min(out.size() + 16, 4096);
                        rows.accept(out.asRow());
                        return true;
                    } catch (RuntimeException | Error e) {
                        // Closing the result would read all that is left of it.
                        lifetime.close();
                        throw e;
                    }
                });
    }

    /** Where the log follows, the SQL has a session of its own, or its rows would be in the snapshot too. */
    @Override
    public void run(String script) {
        lifetime.lock(turn);
        try {
            if (writer == null) {
                writer = detached ? holder : Sessions.open(server, lifetime);
                writer.execute(detached ? "do 0" : "start transaction");
            }
            writer.execute("set sql_mode = default, time_zone = default");
            writer.execute(script);
            writer.execute("set sql_mode = '" + Sessions.SQL_MODE + "', time_zone = '+00:00'");
        } finally {
            turn.unlock();
        }
    }

    @Override
    public void commit() {
        requireNonNullElse(writer, holder).execute("commit");
    }

    @Override
    public void close() {
        if (!turn.isLocked()) {
            Optional.ofNullable(writer).ifPresent(Sql::close);
            holder.close();
        }
        lifetime.close();
    }
}
