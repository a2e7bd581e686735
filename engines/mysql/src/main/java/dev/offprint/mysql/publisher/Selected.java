package dev.offprint.mysql.publisher;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Type;
import dev.offprint.mysql.binlog.LogValues;
import dev.offprint.mysql.codec.Addresses;
import dev.offprint.mysql.codec.MysqlType;
import dev.offprint.mysql.codec.Transcoders;
import dev.offprint.mysql.connect.Sessions;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;

/** How a snapshot reads one column so that its fields are those that the log gives. */
record Selected(String expression, Conversion conversion) {
    interface Conversion {
        void put(byte[] text, Buffer out);
    }

    /** All comes as bytes, so that the driver converts nothing. Adding zero gives all of a float's digits, and a bit field's number. */
    static Selected of(Column column, Transcoders transcoders) {
        MysqlType type = MysqlType.of(column.type());
        String name = Sessions.quote(column.name());
        String bytes = "cast(" + name + " as binary)";
        if (type.bits() > 0) {
            return new Selected(
                    "cast(" + name + " + 0 as binary)", (text, out) -> LogValues.putLong(integer(text), out));
        }
        return switch (type.base()) {
            case "float", "double" ->
                new Selected(
                        "cast(" + name + " + 0e0 as binary)",
                        (text, out) -> LogValues.putDouble(Double.parseDouble(new String(text, US_ASCII)), out));
            case "decimal" ->
                new Selected(
                        bytes,
                        (text, out) -> out.putField(new BigDecimal(new String(text, US_ASCII))
                                .toPlainString()
                                .getBytes(US_ASCII)));
            case "uuid", "inet4", "inet6" ->
                new Selected(bytes, (text, out) -> out.putField(Addresses.print(type.base(), text, 0, text.length)));
            default -> {
                Transcoders.Transcoder transcoder = transcoders.of(column.collation());
                // A cast gives NULL for a value that is larger than a packet, and these need none.
                boolean plain = type.kind() == Type.Kind.BYTES || column.collation() != null;
                yield new Selected(plain ? name : bytes, (text, out) -> transcoder.put(text, 0, text.length, out));
            }
        };
    }

    private static long integer(byte[] text) {
        long value = 0;
        for (int i = text[0] == '-' ? 1 : 0; i < text.length; i++) {
            value = value * 10 + text[i] - '0';
        }
        return text[0] == '-' ? -value : value;
    }

    void put(ResultSet found, int index, Buffer out) throws SQLException {
        byte[] text = found.getBytes(index);
        if (text == null) {
            out.putInt(Row.NULL);
        } else {
            conversion.put(text, out);
        }
    }
}
