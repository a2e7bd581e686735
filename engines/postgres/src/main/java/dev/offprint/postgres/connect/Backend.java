package dev.offprint.postgres.connect;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.WatchedSocket;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * A session's process at its server. The times keep it from being taken for a later one with the same number.
 *
 * @param seen a time at which it was there
 * @param serverStart when its server was started
 */
record Backend(Server server, int pid, String seen, String serverStart) implements WatchedSocket.Session {
    /* A URL that now leads to another standby may be balancing among them, and that one knows nothing of the session. */
    private static final String ADRIFT = """
            select where case
              when pg_postmaster_start_time() <> ?::timestamptz then not pg_is_in_recovery()
              else not exists (
                select from pg_stat_activity
                where pid = ? and (backend_start > ?::timestamptz or wait_event in ('ClientRead', 'ClientWrite')) is not true)
            end""";

    private static final String END = """
            select pg_terminate_backend(pid) from pg_stat_activity
            where pg_postmaster_start_time() = ?::timestamptz and pid = ? and backend_start <= ?::timestamptz""";

    /** The server is asked, since a pooler tells the driver a number of its own. */
    static final String QUERY =
            "select pg_catalog.pg_backend_pid(), pg_catalog.now(), pg_catalog.pg_postmaster_start_time()";

    static Backend of(Server server, ResultSet row) throws SQLException {
        return new Backend(server, row.getInt(1), row.getString(2), row.getString(3));
    }

    @Override
    public Sql openAnother(Lifetime lifetime) {
        return Connections.openUnwatched(server, lifetime);
    }

    @Override
    public boolean isAdrift(Sql another) {
        return another.exists(ADRIFT, serverStart, pid, seen);
    }

    @Override
    public void end(Sql another) {
        another.exists(END, serverStart, pid, seen);
    }
}
