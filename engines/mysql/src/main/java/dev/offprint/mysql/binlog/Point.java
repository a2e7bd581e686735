package dev.offprint.mysql.binlog;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Sql;
import dev.offprint.mysql.connect.Flavor;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** A place between two transactions of the log, in terms that a server can start from. */
public sealed interface Point permits Point.InFile, Point.MariaGtids, GtidSet {
    /** It grows with each transaction. By GTID it counts them, so it is the same on every server that has them all. */
    long place();

    /** As {@link #parse} reads it. */
    String text();

    /** After the transaction that a GTID event begins, as far as that event says. */
    Point with(Event gtid);

    /** The same sort of point, at the log's end. */
    Point end(Sql sql);

    /** Whether the server still has all that comes after it. */
    boolean isKept(Sql sql);

    static Point parse(String text) {
        String[] parts = text.split(" ", 2);
        return switch (parts[0]) {
            case "mariadb" -> MariaGtids.parse(parts[1]);
            case "mysql" -> GtidSet.parse(parts[1]);
            default -> new InFile(parts[1], Long.parseLong(parts[0]));
        };
    }

    /** The log's end, by GTID where that is on. */
    static Point now(Sql sql, boolean byFile) {
        Point sort = byFile
                ? new InFile("", 0)
                : Flavor.of(sql).maria()
                        ? MariaGtids.parse("")
                        : sql.string("select @@gtid_mode").equals("ON") ? GtidSet.parse("") : new InFile("", 0);
        return sort.end(sql);
    }

    /** The log's files from the oldest on, each at its end. */
    static List<InFile> files(Sql sql) {
        return sql.list("show binary logs", row -> new InFile(row.getString(1), row.getLong(2)));
    }

    record InFile(String file, long offset) implements Point {
        /** Where a file's first event is. */
        public static final long START = 4;

        private static final int OFFSET_BITS = 40;

        @Override
        public long place() {
            return Long.parseLong(file, file.lastIndexOf('.') + 1, file.length(), 10) << OFFSET_BITS | offset;
        }

        @Override
        public String text() {
            return offset + " " + file;
        }

        @Override
        public Point with(Event gtid) {
            return this;
        }

        /** After one more event. A huge transaction can take a file past the 32 bits that an event has for its offset. */
        public InFile after(Event event) {
            if (event.kind() == Event.Kind.ROTATE) {
                Bytes body = event.body();
                long start = body.little(Long.BYTES);
                return new InFile(body.text(body.remaining()), start);
            }
            boolean unplaced = event.next() == 0
                    || event.kind() == Event.Kind.HEARTBEAT
                    || (event.kind() == Event.Kind.FORMAT && offset > START);
            return unplaced ? this : new InFile(file, offset + ((event.next() - offset) & 0xffffffffL));
        }

        @Override
        public Point end(Sql sql) {
            return sql.first(Flavor.of(sql).logStatus(), row -> new InFile(row.getString(1), row.getLong(2)))
                    .orElseThrow(() -> ReplicationException.logLost("the publisher's binary log was turned off"));
        }

        @Override
        public boolean isKept(Sql sql) {
            return files(sql).stream().anyMatch(kept -> kept.file.equals(file) && kept.offset >= offset);
        }
    }

    /** For each domain, its last transaction. */
    record MariaGtids(SortedMap<Long, Last> domains) implements Point {
        record Last(long server, long sequence) {}

        public static MariaGtids parse(String gtids) {
            SortedMap<Long, Last> domains = new TreeMap<>();
            Pattern.compile("(\\d+)-(\\d+)-(\\d+)")
                    .matcher(gtids)
                    .results()
                    .forEach(gtid -> domains.put(
                            Long.parseLong(gtid.group(1)),
                            new Last(Long.parseLong(gtid.group(2)), Long.parseLong(gtid.group(3)))));
            return new MariaGtids(domains);
        }

        /** What a server had logged at a point in its files. */
        public static MariaGtids at(Sql sql, InFile point) {
            return parse(sql.first(
                            "select binlog_gtid_pos(?, ?) as gtids having gtids is not null",
                            row -> row.getString(1),
                            point.file(),
                            point.offset())
                    .orElseThrow(() -> ReplicationException.busy(
                            "the binary log " + point.file() + " was purged as it was being read")));
        }

        @Override
        public long place() {
            long place = 0;
            for (Last last : domains.values()) {
                place += last.sequence();
            }
            return place;
        }

        String gtids() {
            return domains.entrySet().stream()
                    .map(each -> each.getKey() + "-" + each.getValue().server() + "-"
                            + each.getValue().sequence())
                    .collect(joining(","));
        }

        @Override
        public String text() {
            return "mariadb " + gtids();
        }

        @Override
        public Point with(Event gtid) {
            Bytes body = gtid.body();
            Last last = new Last(gtid.serverId(), body.little(Long.BYTES));
            SortedMap<Long, Last> next = new TreeMap<>(domains);
            next.put(body.little(Integer.BYTES), last);
            return new MariaGtids(next);
        }

        @Override
        public Point end(Sql sql) {
            return parse(sql.string("select @@gtid_binlog_pos"));
        }

        @Override
        public boolean isKept(Sql sql) {
            return at(sql, new InFile(files(sql).get(0).file(), InFile.START)).domains.entrySet().stream()
                    .allMatch(first -> first.getValue().sequence()
                            <= domains.getOrDefault(first.getKey(), new Last(0, 0))
                                    .sequence());
        }
    }
}
