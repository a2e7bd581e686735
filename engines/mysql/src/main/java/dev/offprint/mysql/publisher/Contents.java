package dev.offprint.mysql.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.engine.LogSink;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.TextRules;
import dev.offprint.mysql.binlog.Bytes;
import dev.offprint.mysql.binlog.Event;
import dev.offprint.mysql.binlog.Query;
import dev.offprint.mysql.binlog.TableMap;
import dev.offprint.mysql.catalog.Described;
import dev.offprint.mysql.codec.MysqlType;
import dev.offprint.mysql.codec.Transcoders;
import dev.offprint.mysql.connect.Sessions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives a sink the changes in the events of a transaction. For one thread. */
final class Contents {
    private static final int MOST_REMEMBERED = 4096;

    /** How a table's rows were read last, which holds for as long as its table map and its description are the same. */
    private record Known(byte[] map, Tracking.Version version, RowEvents rows) {}

    private static final Tracking.Version ROUTE = new Tracking.Version(
            0,
            new Described(
                    new Table(
                            MysqlType.ENCODING.engine(),
                            Name.of(Sessions.ROUTE_TABLE),
                            List.of(
                                    Column.stored(
                                            "id", MysqlType.parse("bigint").logical(), false, null, TextRules.UNKNOWN),
                                    Column.stored(
                                            "route",
                                            MysqlType.parse("text").logical(),
                                            false,
                                            null,
                                            TextRules.UNKNOWN)),
                            List.of("id"),
                            List.of()),
                    null,
                    false,
                    true),
            true,
            false,
            List.of());

    private final Tracking tracking;
    private final Statements statements;
    private final Transcoders transcoders;
    private final LogSink sink;
    private final Map<Name, Known> known = new HashMap<>();
    private final Map<Long, Known> mapped = new HashMap<>();

    Contents(Tracking tracking, Statements statements, Transcoders transcoders, LogSink sink) {
        this.tracking = tracking;
        this.statements = statements;
        this.transcoders = transcoders;
        this.sink = sink;
    }

    /** The place is that of the transaction before. */
    void accept(Event event, long place) {
        switch (event.kind()) {
            case TABLE_MAP -> map(event.body(), place);
            case STATEMENT ->
                statements.changes(Query.of(event), tracking.all(place)).forEach(sink::change);
            case INCIDENT -> lose("the server says that it couldn't log some changes", place);
            default -> {
                Bytes body = event.body();
                Known table = mapped.get(body.little(6));
                if (table != null) {
                    table.rows()
                            .read(
                                    event,
                                    body,
                                    table.version().name().equals(ROUTE.name()) ? this::route : sink::change);
                }
            }
        }
    }

    /** Says that any captured table may have changed. */
    void lose(String cause, long place) {
        tracking.all(place).stream()
                .filter(Tracking.Version::captured)
                .forEach(table -> sink.change(new Change.Gap(table.name(), cause)));
    }

    private void route(Change change) {
        if (change instanceof Change.Insert insert) {
            Row row = insert.row();
            int field = row.next(row.first());
            sink.route(new String(row.bytes(), row.start(field), row.size(field), UTF_8)
                    .lines()
                    .toList());
        }
    }

    @SuppressWarnings("ReferenceEquality") // A new description is a new object.
    private void map(Bytes body, long place) {
        TableMap.Head head = TableMap.Head.read(body);
        Name name = statements.name(head.database(), head.table());
        Tracking.Version version = version(name, place);
        if (version == null) {
            mapped.remove(head.id());
            return;
        }
        Known last = known.get(name);
        if (last == null
                || last.version() != version
                || !Arrays.equals(
                        last.map(), 0, last.map().length, body.array(), body.at(), body.at() + body.remaining())) {
            last = new Known(
                    Arrays.copyOfRange(body.array(), body.at(), body.at() + body.remaining()),
                    version,
                    new RowEvents(version, TableMap.read(body), transcoders));
            known.put(name, last);
        }
        mapped.put(head.id(), last);
    }

    private Tracking.@Nullable Version version(Name table, long place) {
        Tracking.Version version = table.equals(ROUTE.name()) ? ROUTE : tracking.at(table, place);
        return version == null && statements.namesIgnoreCase() ? tracking.inAnyCase(table, place) : version;
    }

    boolean follows(TableMap.Head table, long place) {
        return version(statements.name(table.database(), table.table()), place) != null;
    }

    /** Whether a table is of the publisher's database. */
    boolean isOwn(TableMap.Head table) {
        return statements.name(table.database(), table.table()).inDefaultSchema();
    }

    /** Between transactions, when no table map is in use. */
    void tidy() {
        if (mapped.size() > MOST_REMEMBERED) {
            mapped.clear();
        }
    }
}
