package dev.offprint.mysql.publisher;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Sql;
import dev.offprint.mysql.binlog.Point;
import dev.offprint.mysql.connect.Flavor;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/**
 * Begins a session's view, and finds its place in the log. MySQL doesn't say where a view is, so the tables' writers are held
 * while it begins and the log's end is asked for. MariaDB says so, with two catches.
 *
 * <ul>
 *   <li>Its view may be behind the log, by a commit that waits for a replica. The log reader has passed over that commit's
 *       rows if their table wasn't captured yet, so the view is begun again until it has them.
 *   <li>An {@code XA COMMIT} moves the place before its rows can be seen. So if one ran meanwhile, the writers are held too.
 * </ul>
 */
final class ConsistentView {
    static final String BEGIN = "start transaction with consistent snapshot";

    private static final Duration BETWEEN_TRIES = Duration.ofMillis(10);
    private static final int MOST_TRIES = 100;

    private static final String XA_COMMITS =
            "select variable_value from information_schema.global_status where variable_name = 'COM_XA_COMMIT'";
    private static final String XA_COMMITTING =
            "select 1 from information_schema.processlist where id <> connection_id() and info rlike '(?i)xa[[:space:]]+commit'";

    private ConsistentView() {}

    /** Returns the place, counted by the sort of point that is given. */
    static long begin(Sql session, Point sort, Supplier<TableLocks> locking, Lifetime lifetime) {
        if (!Flavor.of(session).maria()) {
            try (TableLocks ignored = locking.get()) {
                session.execute(BEGIN);
                return sort.end(session).place();
            }
        }
        long logged = Point.now(session, true).place();
        for (int tries = 0; tries < MOST_TRIES; tries++) {
            Point.InFile point = beginOnMaria(session, locking);
            if (point.place() >= logged) {
                return (sort instanceof Point.InFile ? point : Point.MariaGtids.at(session, point)).place();
            }
            lifetime.sleep(BETWEEN_TRIES);
        }
        throw ReplicationException.busy(
                "the snapshot waits for a commit that the publisher has logged and not finished");
    }

    private static Point.InFile beginOnMaria(Sql session, Supplier<TableLocks> locking) {
        long commits = session.number(XA_COMMITS);
        boolean committing = session.exists(XA_COMMITTING);
        session.execute(BEGIN);
        if (committing || session.number(XA_COMMITS) != commits) {
            try (TableLocks ignored = locking.get()) {
                session.execute(BEGIN);
            }
        }
        List<String> status = session.list(
                "show status where variable_name in ('binlog_snapshot_file', 'binlog_snapshot_position')",
                row -> row.getString(2));
        return new Point.InFile(status.get(0), Long.parseLong(status.get(1)));
    }
}
