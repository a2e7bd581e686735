package dev.offprint.broker.transport;

import dev.offprint.broker.plan.Route;
import dev.offprint.broker.site.SiteSessions;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Control;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.slf4j.LoggerFactory;

/** The sending end of a route, in its database. Safe for any thread. */
public record Outbox(Route route, Control control) {
    /** The oldest rows, and a place in the log after the commits of them all. */
    record Page(List<Long> ids, List<Parcel> parcels, long place) {}

    /** The ids of the rows that wait, or zeros. */
    public record Span(long oldest, long newest) {}

    /** It connects when it is first used, and until the lifetime ends. */
    public static Outbox of(Route route, Lifetime lifetime) {
        return new Outbox(route, new Control(own -> SiteSessions.open(route.from(), own), lifetime));
    }

    public Span span() {
        return control.get(sql -> sql.first(
                        "select min(id), max(id) from offprint.broker_outbox where destination = ?",
                        row -> new Span(row.getLong(1), row.getLong(2)),
                        route.to().name())
                .orElseThrow());
    }

    /** Waits out the transactions that have sent something, since a commit is in the log before it can be seen. */
    void awaitSenders(Lifetime lifetime) {
        List<String> senders = senders();
        while (!senders.isEmpty() && !Collections.disjoint(senders, senders())) {
            lifetime.sleep(Duration.ofMillis(20));
            lifetime.check();
        }
    }

    private List<String> senders() {
        return control.get(sql -> sql.strings("""
                select virtualtransaction from pg_locks
                where relation = 'offprint.broker_outbox'::regclass and mode = 'RowExclusiveLock'
                  and database = (select oid from pg_database where datname = current_database())"""));
    }

    /** Always from the start, since a row may commit after one with a higher id. */
    Page oldest(long lastId) {
        return control.get(sql -> {
            List<Long> ids = new ArrayList<>();
            List<Parcel> parcels = sql.list(
                    """
                    select id, envelope, body from (
                      select *, sum(coalesce(length(body), 0)) over (order by id) as bytes from (
                        select * from offprint.broker_outbox where destination = ? and id <= ? order by id limit ?) first) counted
                    where bytes <= ? order by id""",
                    row -> {
                        ids.add(row.getLong(1));
                        return new Parcel(row.getString(2), row.getBytes(3));
                    },
                    route.to().name(),
                    lastId,
                    DatabaseInbox.MOST_PARCELS,
                    DatabaseInbox.MOST_BYTES);
            return new Page(ids, parcels, sql.number("select pg_current_wal_insert_lsn() - '0/0'"));
        });
    }

    /** False if one of the transactions can't be seen yet, though the log has its commit; its rows then remain. */
    boolean delete(Collection<Long> ids, Collection<Long> xacts) {
        return control.get(
                sql -> !sql.exists("""
                with gone as (delete from offprint.broker_outbox where id = any (?::int8[]) and destination = ?)
                select from unnest(?::int8[]) xact where not pg_visible_in_snapshot(xact::text::xid8, pg_current_snapshot())""", ids.toArray(Long[]::new), route.to().name(), xacts.toArray(Long[]::new)));
    }

    /** Gives the transmission view its reason; an empty one says that all is well. */
    void explain(String trouble) {
        control.run(sql -> sql.update(
                "update offprint.broker_route set trouble = nullif(?, '') where destination = ? and coalesce(trouble, '') <> ?",
                trouble,
                route.to().name(),
                trouble));
    }

    public void explainIfPossible(String trouble) {
        try {
            explain(trouble);
        } catch (ReplicationException e) {
            LoggerFactory.getLogger(Outbox.class).debug("{}: the reason can't be given to the source", route, e);
        }
    }
}
