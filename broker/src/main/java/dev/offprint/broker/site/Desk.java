package dev.offprint.broker.site;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An operator's view of the queues in one database. */
public final class Desk implements AutoCloseable {
    /** The code of the error with which an operator ends a conversation, unless they give one. */
    public static final int OPERATOR_ERROR = 1;

    private static final int SHOWN_BYTES = 4096;

    /** Of a queue. The oldest message is given by the time at which it came. */
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record OfQueue(
            String queue,
            String server,
            boolean enabled,
            long depth,
            @Nullable String oldest,
            @Nullable Long oldestAgeMs,
            long conversations,
            long parked) {}

    /** The messages that wait to go from one server to another, and why. */
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record Transmission(String from, String to, long messages, String oldest, String reason) {}

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record Conversation(
            String handle,
            String groupId,
            String service,
            String side,
            String farService,
            String contract,
            String state,
            int priority,
            long sent,
            String began) {}

    private final Server server;
    private final Sql sql;

    public Desk(Server server, Lifetime lifetime) {
        this.server = server;
        sql = SiteSessions.openInstalled(server, lifetime);
    }

    public Server server() {
        return server;
    }

    public List<OfQueue> queues() {
        return sql.list(
                "select *, (extract(epoch from clock_timestamp() - oldest) * 1000)::bigint as age from offprint.queues order by queue",
                row -> new OfQueue(
                        row.getString("queue"),
                        server.name(),
                        row.getBoolean("enabled"),
                        row.getLong("depth"),
                        row.getString("oldest") == null ? null : time(row, "oldest"),
                        row.getObject("age", Long.class),
                        row.getLong("conversations"),
                        row.getLong("parked")));
    }

    public List<Transmission> transmissions() {
        return sql.list(
                "select to_server, count(*), min(sent_at) as oldest, min(reason) as reason from offprint.transmission group by 1 order by 1",
                row -> new Transmission(
                        server.name(), row.getString(1), row.getLong(2), time(row, "oldest"), row.getString("reason")));
    }

    /** The parked ones first, and then the oldest. */
    public List<Conversation> conversations(String queue, int limit) {
        return sql.list(
                "select * from offprint.conversations where queue = ? order by state <> 'parked', began_at limit ?",
                row -> new Conversation(
                        row.getString("handle"),
                        row.getString("group_id"),
                        row.getString("service"),
                        row.getString("side"),
                        row.getString("far_service"),
                        row.getString("contract"),
                        row.getString("state"),
                        row.getInt("priority"),
                        row.getLong("sent"),
                        time(row, "began_at")),
                queue,
                limit);
    }

    /** Those that wait for a conversation, with the start of each body. */
    public List<Message> messages(String queue, UUID handle, int limit) {
        require(queue, handle);
        return sql.list("""
                select handle, group_id, sequence, type, length(body) as bytes, substring(body for ?) as body
                from offprint.messages where queue = ? and handle = ? order by arrival limit ?""", Message::read, SHOWN_BYTES, queue, handle, limit);
    }

    public void retry(String queue, UUID handle) {
        require(queue, handle);
        steer(handle, "select offprint.retry_conversation(?)", handle);
    }

    public void end(String queue, UUID handle, int code, String description) {
        require(queue, handle);
        steer(handle, "select offprint.end_conversation(?, ?, ?)", handle, code, description);
    }

    private void steer(UUID handle, String statement, Object... parameters) {
        try {
            sql.exists(statement, parameters);
        } catch (ReplicationException e) {
            throw e.kind() == ReplicationException.Kind.BUSY
                    ? ReplicationException.stop(
                            "an open transaction holds conversation " + handle + "; try again when it has ended", e)
                    : e;
        }
    }

    private void require(String queue, UUID handle) {
        if (!sql.exists("select from offprint.broker_endpoint where queue = ? and handle = ?", queue, handle)) {
            throw ReplicationException.usage(
                    "queue \"%s\" has no conversation %s; `offprint queues show %1$s` lists them"
                            .formatted(queue, handle));
        }
    }

    private static String time(ResultSet row, String column) throws SQLException {
        return row.getObject(column, OffsetDateTime.class)
                .toInstant()
                .truncatedTo(ChronoUnit.SECONDS)
                .toString();
    }

    @Override
    public void close() {
        sql.close();
    }
}
