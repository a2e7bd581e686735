package dev.offprint.postgres.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.LogSink;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Type;
import dev.offprint.jdbc.Control;
import dev.offprint.postgres.catalog.Relation;
import dev.offprint.postgres.catalog.TypeCatalog;
import dev.offprint.postgres.codec.Encodings;
import dev.offprint.postgres.codec.Routes;
import dev.offprint.postgres.codec.Times;
import dev.offprint.postgres.connect.Quoting;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns the messages of {@code pgoutput}, in the protocol's first version, into changes. */
final class PgOutput {
    /** The log is being read in binary, and a table has a type that can't be. */
    static final class NeedsText extends RuntimeException {}

    /** What the log last said of a leaf. */
    private record Shape(Name name, List<Slot> columns, List<String> identity) {}

    private record Slot(String name, long type, int modifier) {}

    private static final int USUAL_ROW = 8 << 10;
    private static final int LARGEST_KEPT = 1 << 20;

    private final Encoding encoding;
    private final byte valueForm;
    private final SchemaWatch watch;
    private final Control control;
    private final LogSink sink;
    private final Notices notices;
    private final Map<Integer, Shape> shapes = new HashMap<>();
    private final Set<String> shown = new HashSet<>();
    private final Map<Integer, List<Outlet>> outlets = new HashMap<>();

    /** One object for equal layouts, as those of partitions are, so that looking one up never compares its fields. */
    private final Map<Layout, Layout> layouts = new HashMap<>();

    private Buffer rows = new Buffer(USUAL_ROW);
    private boolean inTransaction;
    private long commitStart;
    private long committedMicros;
    private int transaction;
    private long watchVersion;

    PgOutput(Encoding encoding, SchemaWatch watch, Control control, LogSink sink) {
        this.encoding = encoding;
        valueForm = (byte) (encoding.equals(Encodings.BINARY) ? 'b' : 't');
        this.watch = watch;
        this.control = control;
        this.sink = sink;
        notices = new Notices(watch, control, sink::change);
    }

    boolean inTransaction() {
        return inTransaction;
    }

    /** When the latest transaction committed, in the server's own count. */
    long committedMicros() {
        return committedMicros;
    }

    void accept(ByteBuffer in) {
        try {
            dispatch(in.get(), in);
        } catch (BufferUnderflowException e) {
            throw damaged("is shorter than its content");
        }
    }

    private static ReplicationException damaged(String how) {
        return ReplicationException.stop(
                "a message of the publisher's log " + how
                        + ", so it is damaged. Nothing of it was stored: start again, and check the network and the server's disk");
    }

    private void dispatch(byte tag, ByteBuffer in) {
        switch (tag) {
            case 'B' -> {
                commitStart = in.getLong();
                committedMicros = in.getLong();
                transaction = in.getInt();
                inTransaction = true;
                notices.beginTransaction(transaction);
                watch.lookAtLabels(transaction);
                // A table that is captured now may have been described long ago, and won't be again.
                if (watchVersion != watch.version()) {
                    watchVersion = watch.version();
                    outlets.clear();
                }
            }
            case 'C' -> {
                in.get();
                in.getLong();
                inTransaction = false;
                sink.commit(in.getLong(), in.getLong() + Times.EPOCH_MICROS);
            }
            case 'I', 'U', 'D' -> row(tag, in);
            case 'R' -> relation(in);
            case 'T' -> truncate(in);
            case 'M' -> message(in);
            case 'Y', 'O' -> {}
            default ->
                throw ReplicationException.stop(
                        "the publisher's log holds a message of the unknown kind '" + (char) tag + "'");
        }
    }

    private void row(byte tag, ByteBuffer in) {
        List<Outlet> targets = outlets(in.getInt());
        if (rows.array().length > LARGEST_KEPT) {
            rows = new Buffer(USUAL_ROW);
        }
        rows.truncate(0);
        byte sort = in.get();
        boolean hasOld = sort == 'K' || sort == 'O';
        if (hasOld ? tag == 'I' : sort != 'N' || tag == 'D') {
            throw damaged("has a row of the wrong sort");
        }
        Row first = tuple(in);
        Row second = null;
        if (tag == 'U' && hasOld) {
            in.get();
            second = tuple(in);
            if (second.count() != first.count()) {
                throw damaged("has rows of two widths");
            }
            // An old row holds the large values that the new one leaves out.
            second = second.overKey(first);
        }
        if (in.hasRemaining()) {
            throw damaged("is longer than its content");
        }
        for (int i = 0; i < targets.size(); i++) {
            Outlet outlet = targets.get(i);
            Layout layout = outlet.layout();
            if (first.count() != layout.fields().size()) {
                throw damaged("has a row that doesn't fit table " + layout.table());
            }
            outlet.give(
                    switch (tag) {
                        case 'I' -> new Change.Insert(layout, first);
                        case 'D' -> new Change.Delete(layout, first);
                        default ->
                            second == null
                                    ? new Change.Update(layout, null, first)
                                    : new Change.Update(layout, first, second);
                    },
                    commitStart,
                    sink);
        }
    }

    private Row tuple(ByteBuffer in) {
        byte[] bytes = in.array();
        int count = in.getShort();
        int at = in.position();
        int limit = in.limit();
        if (count < 0) {
            throw damaged("has a row of " + count + " values");
        }
        int start = rows.size();
        // A missing value takes three bytes more here. Any row after this one gets its room too.
        rows.putShort(count).reserve(limit - at + 3 * count);
        byte[] out = rows.array();
        int end = rows.size();
        for (; count > 0; count--) {
            byte form = at < limit ? bytes[at++] : 0;
            if (form == 'n' || form == 'u') {
                rows.setInt(end, form == 'n' ? Row.NULL : Row.UNCHANGED);
                end += 4;
            } else {
                int size = form == valueForm && limit - at >= 4 ? 4 + Buffer.intAt(bytes, at) : 0;
                if (size < 4 || size > limit - at) {
                    throw damaged("has a value of a wrong form or size");
                }
                System.arraycopy(bytes, at, out, end, size);
                at += size;
                end += size;
            }
        }
        rows.truncate(end);
        in.position(at);
        return new Row(out, start, end - start);
    }

    /** Names a message by its beginning. */
    String describe(ByteBuffer in) {
        return "IUD".indexOf(in.get()) < 0
                ? "a message"
                : outlets(in.getInt()).stream()
                        .map(outlet -> "a row of table " + outlet.layout().table())
                        .findFirst()
                        .orElse("a row");
    }

    private List<Outlet> outlets(int leaf) {
        List<Outlet> known = outlets.get(leaf);
        if (known == null) {
            Shape shape = shapes.get(leaf);
            if (shape == null) {
                throw damaged("is about a table that the log hasn't described");
            }
            known = watch.tablesOf(Integer.toUnsignedLong(leaf)).stream()
                    .map(table -> new Outlet(table, layout(table, shape), shape.name(), commitStart, shown))
                    .toList();
            outlets.put(leaf, known);
        }
        return known;
    }

    private void relation(ByteBuffer in) {
        int leaf = in.getInt();
        Name table = Quoting.name(text(in), text(in));
        in.get();
        List<Watched> tables = watch.tablesOf(Integer.toUnsignedLong(leaf), transaction);
        List<Slot> columns = new ArrayList<>();
        List<String> identity = new ArrayList<>();
        for (int left = in.getShort(); left > 0; left--) {
            boolean identifies = in.get() != 0;
            Slot column = new Slot(text(in), Integer.toUnsignedLong(in.getInt()), in.getInt());
            columns.add(column);
            if (identifies) {
                identity.add(column.name());
            }
        }
        // The server would fail on the row that follows, if a type has no binary form.
        var unused = fields(
                tables.stream().flatMap(each -> each.attributes().stream()).toList(), columns);
        shapes.put(leaf, new Shape(table, columns, identity));
        outlets.remove(leaf);
    }

    /** A type may be altered with no new word from the log about the tables that use it. */
    private Layout layout(Watched table, Shape shape) {
        return layouts.computeIfAbsent(
                new Layout(
                        table.relation().name(),
                        encoding,
                        fields(table.attributes(), shape.columns()),
                        shape.identity()),
                first -> first);
    }

    private List<Field> fields(List<Relation.Attribute> attributes, List<Slot> columns) {
        Map<List<Long>, Type> known = new HashMap<>();
        attributes.forEach(each -> known.put(List.of(each.typeOid(), (long) each.modifier()), each.type()));
        List<Field> fields = columns.stream()
                .map(column -> new Field(
                        column.name(),
                        known.computeIfAbsent(
                                List.of(column.type(), (long) column.modifier()),
                                unknown -> control.get(
                                        sql -> new TypeCatalog(sql).type(column.type(), column.modifier())))))
                .toList();
        if (encoding.equals(Encodings.BINARY)
                && !Encodings.of(fields.stream().map(Field::type)).equals(encoding)) {
            throw new NeedsText();
        }
        return fields;
    }

    private void truncate(ByteBuffer in) {
        int count = in.getInt();
        in.get();
        Set<Long> leaves = new HashSet<>();
        Map<Name, Outlet> tables = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            int leaf = in.getInt();
            leaves.add(Integer.toUnsignedLong(leaf));
            outlets(leaf).forEach(outlet -> tables.put(outlet.layout().table(), outlet));
        }
        tables.forEach((name, outlet) -> {
            // Partitions may have come since the leaf was described, so the table is looked up again.
            long any = outlet.table()
                    .members()
                    .filter(leaves::contains)
                    .findFirst()
                    .orElseThrow();
            boolean whole = watch.tablesOf(any, transaction).stream()
                    .filter(table -> table.key().equals(outlet.table().key()))
                    .flatMap(table -> table.relation().leaves().stream())
                    .allMatch(leaf -> leaves.contains(leaf.oid()) || cameLater(leaf));
            outlet.give(
                    whole ? new Change.Truncate(name) : new Change.Stale(name, "some of its partitions were truncated"),
                    commitStart,
                    sink);
        });
    }

    /** Whether a partition was made after the transaction under way. Transaction numbers wrap around. */
    private boolean cameLater(Relation.Leaf leaf) {
        return leaf.bornAsPartition()
                && !shapes.containsKey((int) leaf.oid())
                && (int) Long.parseLong(leaf.attachments()
                                        .substring(leaf.attachments().lastIndexOf(' ') + 1))
                                - transaction
                        > 0;
    }

    private void message(ByteBuffer in) {
        boolean transactional = in.get() != 0;
        in.getLong();
        String prefix = text(in);
        int size = in.getInt();
        if (size != in.remaining()) {
            throw damaged("isn't as long as it says");
        }
        if (transactional && size > 0 && prefix.equals(Markers.PREFIX)) {
            watch.markers()
                    .meet(new String(in.array(), in.position(), size, UTF_8))
                    .ifPresent(sink::change);
            outlets.clear();
        } else if (transactional && prefix.equals(Describer.PREFIX)) {
            notices.accept(new String(in.array(), in.position(), size, UTF_8), commitStart);
        } else if (transactional && prefix.equals(Routes.PREFIX)) {
            sink.route(Routes.parse(new String(in.array(), in.position(), size, UTF_8)));
        }
    }

    private static String text(ByteBuffer in) {
        int start = in.position();
        int size = 0;
        while (in.get() != 0) {
            size++;
        }
        return new String(in.array(), start, size, UTF_8);
    }
}
