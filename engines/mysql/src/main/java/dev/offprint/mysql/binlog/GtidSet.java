package dev.offprint.mysql.binlog;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Sql;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** MySQL's GTIDs: for each server, the runs of its transactions' numbers. */
record GtidSet(SortedMap<String, List<GtidSet.Run>> servers) implements Point {
    private static final int UNTAGGED = 33;

    record Run(long first, long last) {}

    static GtidSet parse(String gtids) {
        SortedMap<String, List<Run>> servers = new TreeMap<>();
        for (String server : gtids.replaceAll("\\s", "").split(",", -1)) {
            String[] parts = server.split(":", -1);
            if (Stream.of(parts).skip(1).anyMatch(run -> !run.matches("[\\d-]+"))) {
                throw tagged();
            } else if (parts.length > 1) {
                servers.put(
                        parts[0],
                        Stream.of(parts)
                                .skip(1)
                                .map(run -> run.split("-", -1))
                                .map(ends -> new Run(Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1])))
                                .toList());
            }
        }
        return new GtidSet(servers);
    }

    private static ReplicationException tagged() {
        return ReplicationException.logLost(
                "the publisher has transactions with a tagged GTID or none, which Offprint follows only by file and offset. Add ?position=file to its URL");
    }

    @Override
    public long place() {
        return servers.values().stream()
                .flatMap(List::stream)
                .mapToLong(run -> run.last() - run.first() + 1)
                .sum();
    }

    private String gtids() {
        return servers.entrySet().stream()
                .map(server -> server.getKey()
                        + server.getValue().stream()
                                .map(run -> ":" + run.first() + "-" + run.last())
                                .collect(joining()))
                .collect(joining(","));
    }

    @Override
    public String text() {
        return "mysql " + gtids();
    }

    @Override
    public Point with(Event gtid) {
        if (gtid.code() != UNTAGGED) {
            throw tagged();
        }
        Bytes body = gtid.body();
        body.skip(1);
        String server = new UUID(body.big(Long.BYTES), body.big(Long.BYTES)).toString();
        long number = body.little(Long.BYTES);
        Run joined = new Run(number, number);
        List<Run> runs = new ArrayList<>();
        for (Run run : servers.getOrDefault(server, List.of())) {
            if (run.last() + 1 < number || number + 1 < run.first()) {
                runs.add(run);
            } else {
                joined = new Run(Math.min(run.first(), joined.first()), Math.max(run.last(), joined.last()));
            }
        }
        runs.add(joined);
        runs.sort(Comparator.comparingLong(Run::first));
        SortedMap<String, List<Run>> next = new TreeMap<>(servers);
        next.put(server, runs);
        return new GtidSet(next);
    }

    @Override
    public Point end(Sql sql) {
        return parse(sql.string("select @@global.gtid_executed"));
    }

    @Override
    public boolean isKept(Sql sql) {
        return sql.number(
                        "select gtid_subset(@@global.gtid_purged, ?) and gtid_subset(?, @@global.gtid_executed)",
                        gtids(),
                        gtids())
                == 1;
    }

    /** As a request for the log holds it. */
    byte[] encoded() {
        ByteBuffer out = ByteBuffer.allocate(8
                        + servers.values().stream()
                                .mapToInt(runs -> 24 + 16 * runs.size())
                                .sum())
                .order(ByteOrder.LITTLE_ENDIAN);
        out.putLong(servers.size());
        servers.forEach((server, runs) -> {
            out.put(HexFormat.of().parseHex(server.replace("-", ""))).putLong(runs.size());
            runs.forEach(run -> out.putLong(run.first()).putLong(run.last() + 1));
        });
        return out.array();
    }
}
