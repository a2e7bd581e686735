package dev.offprint.mysql.binlog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The event that says what the rows after it hold.
 *
 * @param named whether it has the columns' names and labels, as it does under {@code binlog_row_metadata = FULL}
 */
public record TableMap(List<Slot> slots, boolean named) {
    private static final int NAMES = 4;
    private static final int SET_LABELS = 5;
    private static final int ENUM_LABELS = 6;

    /** The table that an event is about. */
    public record Head(long id, String database, String table) {
        public static Head read(Bytes body) {
            long id = body.little(6);
            body.skip(2);
            String database = body.text(body.next());
            body.skip(1);
            String table = body.text(body.next());
            body.skip(1);
            return new Head(id, database, table);
        }
    }

    /** A column as it is logged. What its detail is depends on its storage. */
    public record Slot(String name, Storage storage, int detail, List<byte[]> labels) {}

    /** Reads what follows the {@link Head}. */
    public static TableMap read(Bytes body) {
        byte[] codes = body.take(body.packed());
        Bytes details = body.slice(body.packed());
        body.skip((codes.length + 7) / 8);
        Map<Integer, Bytes> optional = new HashMap<>();
        while (body.remaining() > 0) {
            optional.put(body.next(), body.slice(body.packed()));
        }
        Bytes names = optional.get(NAMES);
        List<Slot> slots = new ArrayList<>();
        for (byte code : codes) {
            Storage storage = Storage.of(code & 0xff);
            int detail = (int) details.little(storage.detailBytes());
            if (storage == Storage.FIXED) {
                // The real type is in the first byte, which lends two of its bits to the length.
                int real = detail & 0xff;
                storage = Storage.of(real | 0x30);
                detail = detail >> 8 | ((real & 0x30) ^ 0x30) << 4;
            }
            Bytes labels =
                    optional.get(storage == Storage.ENUM ? ENUM_LABELS : storage == Storage.SET ? SET_LABELS : -1);
            slots.add(new Slot(
                    names == null ? "" : names.text(names.packed()),
                    storage,
                    detail,
                    labels == null
                            ? List.of()
                            : Stream.generate(() -> labels.take(labels.packed()))
                                    .limit(labels.packed())
                                    .toList()));
        }
        return new TableMap(slots, names != null);
    }
}
