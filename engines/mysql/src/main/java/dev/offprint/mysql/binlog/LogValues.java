package dev.offprint.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.model.Buffer;
import dev.offprint.mysql.codec.Addresses;
import dev.offprint.mysql.codec.MysqlType;
import dev.offprint.mysql.codec.Transcoders;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Turns a column's values in the log into fields of {@link MysqlType#ENCODING}. */
public interface LogValues {
    /** Appends a field from all the bytes of one value. */
    void put(Bytes value, Buffer out);

    /** The log says how a value is laid out, and the column's declaration what the bytes mean. */
    static LogValues of(TableMap.Slot slot, MysqlType type, Transcoders.Transcoder text) {
        int detail = slot.detail();
        int unused = Long.SIZE - type.bits();
        LogValues plain = (in, out) -> text.put(in.array(), in.at(), in.remaining(), out);
        return switch (slot.storage()) {
            case TINY, SHORT, MEDIUM, INT, LONG ->
                type.unsigned()
                        ? (in, out) -> putLong(in.little(in.remaining()), out)
                        : (in, out) -> putLong(in.little(in.remaining()) << unused >> unused, out);
            case BIT -> (in, out) -> putLong(in.big(in.remaining()), out);
            case YEAR ->
                (in, out) -> {
                    int year = in.next();
                    putLong(type.size() == 2 ? year % 100 : year == 0 ? 0 : 1900L + year, out);
                };
            case FLOAT -> (in, out) -> putDouble(Float.intBitsToFloat((int) in.little(Float.BYTES)), out);
            case DOUBLE -> (in, out) -> putDouble(Double.longBitsToDouble(in.little(Double.BYTES)), out);
            case DECIMAL -> printed(in -> Packed.decimal(in, detail & 0xff, detail >> 8));
            case DATE -> printed(in -> Packed.date(in.little(3)));
            case TIME -> printed(in -> Packed.time(in, detail));
            case DATETIME -> printed(in -> Packed.datetime(in, detail));
            case TIMESTAMP -> printed(in -> Packed.timestamp(in, detail));
            case JSON -> printed(BinaryJson::print);
            case ENUM, SET -> labelled(slot, text);
            case FIXED ->
                switch (type.base()) {
                    case "char" -> plain;
                    // The log leaves out the zeros that pad it.
                    case "binary" -> (in, out) -> out.putField(Arrays.copyOf(in.take(in.remaining()), detail));
                    default ->
                        (in, out) -> out.putField(Addresses.print(type.base(), in.array(), in.at(), in.remaining()));
                };
            case VARYING_ZLIB, LARGE_ZLIB ->
                (in, out) -> {
                    int head = in.remaining() == 0 ? 0 : in.array()[in.at()] & 0xff;
                    in.skip(head == 0 ? Math.min(1, in.remaining()) : 0);
                    plain.put(head == 0 ? in : in.inflated((head & 8) != 0), out);
                };
            case VARYING, LARGE, SHAPE, VECTOR, UNKNOWN -> plain;
        };
    }

    static void putLong(long value, Buffer out) {
        out.putInt(Long.BYTES).putLong(value);
    }

    /** The server prints negative zero without its sign, so it has none here. */
    static void putDouble(double value, Buffer out) {
        putLong(Double.doubleToLongBits(value + 0.0), out);
    }

    private static LogValues printed(Function<Bytes, String> printing) {
        return (in, out) -> out.putField(printing.apply(in).getBytes(UTF_8));
    }

    private static LogValues labelled(TableMap.Slot slot, Transcoders.Transcoder text) {
        List<byte[]> labels = slot.labels().stream()
                .map(label -> {
                    Buffer field = new Buffer(label.length + Integer.BYTES);
                    text.put(label, 0, label.length, field);
                    return Arrays.copyOfRange(field.array(), Integer.BYTES, field.size());
                })
                .toList();
        if (slot.storage() == Storage.ENUM) {
            // Number 0 is what the server stores for a value that it should have refused.
            return (in, out) -> {
                int number = (int) in.little(in.remaining());
                out.putField(number == 0 ? new byte[0] : labels.get(number - 1));
            };
        }
        return (in, out) -> {
            int field = out.size();
            out.putInt(0);
            for (long members = in.little(in.remaining()); members != 0; members &= members - 1) {
                byte[] label = labels.get(Long.numberOfTrailingZeros(members));
                (out.size() > field + Integer.BYTES ? out.put(',') : out).put(label, 0, label.length);
            }
            out.setInt(field, out.size() - field - Integer.BYTES);
        };
    }
}
