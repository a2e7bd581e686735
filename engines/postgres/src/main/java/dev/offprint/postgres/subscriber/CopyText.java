package dev.offprint.postgres.subscriber;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.engine.Decoder;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.RowSink;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Value;
import dev.offprint.postgres.codec.Encodings;
import dev.offprint.postgres.codec.Times;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Writes rows in COPY's text format, a chunk at a time. */
final class CopyText implements RowSink {
    private static final int CHUNK = 64 << 10;

    /** Gives the input text of a field that isn't NULL. */
    interface Printer {
        byte[] text(Row row, int field);

        /** For a column of the publisher's own type. */
        static Printer of(Field field, Encoding encoding) {
            Decoder decoder = Engines.decoder(encoding, field.type());
            return encoding.equals(Encodings.TEXT)
                    ? (row, place) -> Arrays.copyOfRange(row.bytes(), row.start(place), row.next(place))
                    : (row, place) -> input(decoder.decode(row, place)).getBytes(UTF_8);
        }

        static String input(Value value) {
            return value instanceof Value.Special ? value.text() : Times.print(value);
        }
    }

    private final List<? extends Printer> printers;
    private final Consumer<Buffer> chunks;
    private final Buffer out = new Buffer(2 * CHUNK);

    CopyText(List<? extends Printer> printers, Consumer<Buffer> chunks) {
        this.printers = printers;
        this.chunks = chunks;
    }

    @Override
    public void add(Row row) {
        for (int i = 0, field = row.first(); i < printers.size(); i++, field = row.next(field)) {
            if (row.size(field) < 0) {
                put('\\', 'N');
            } else {
                escape(printers.get(i).text(row, field));
            }
            put(0, i + 1 < printers.size() ? '\t' : '\n');
        }
    }

    private void escape(byte[] text) {
        for (byte each : text) {
            switch (each) {
                case '\\' -> put('\\', '\\');
                case '\t' -> put('\\', 't');
                case '\n' -> put('\\', 'n');
                case '\r' -> put('\\', 'r');
                default -> put(0, each);
            }
        }
    }

    private void put(int escape, int character) {
        if ((escape == 0 ? out : out.put(escape)).put(character).size() >= CHUNK) {
            finish();
        }
    }

    @Override
    public void finish() {
        chunks.accept(out);
        out.truncate(0);
    }
}
