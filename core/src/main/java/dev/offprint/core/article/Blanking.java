package dev.offprint.core.article;

import dev.offprint.core.config.Definition;
import dev.offprint.core.engine.Decoder;
import dev.offprint.core.engine.Engine;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.filter.Texts;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Strips the trailing blanks of an article's character columns, or pads them to their length. */
final class Blanking {
    private record Slot(Decoder decoder, int length) {}

    private final Engine.Publishing engine;
    private final Encoding encoding;
    private final boolean strips;
    private final Map<Integer, Slot> slots = new HashMap<>();

    Blanking(Cut cut, Encoding encoding) {
        this.encoding = encoding;
        engine = Engines.publishing(encoding.engine());
        strips = cut.definition().blanks() == Definition.Blanks.STRIP;
        List<Field> fields = cut.table().fields();
        for (int i = 0; i < fields.size(); i++) {
            Type type = cut.sourceOf(fields.get(i).name()).type();
            if (type.base() instanceof Type.Scalar scalar
                    && scalar.kind() == Type.Kind.TEXT
                    && (strips || scalar.size() != Type.UNBOUNDED)) {
                slots.put(i, new Slot(engine.decoder(encoding, type), scalar.size()));
            }
        }
    }

    Row apply(Row row) {
        Buffer out = new Buffer(row.length()).putShort(row.count());
        for (int i = 0, field = row.first(); i < row.count(); i++, field = row.next(field)) {
            Slot slot = slots.get(i);
            if (slot != null && row.size(field) >= 0 && slot.decoder().decode(row, field) instanceof Value.Text text) {
                out.putField(engine.encodeText(encoding, changed(text.text(), slot.length())));
            } else {
                row.copy(field, out);
            }
        }
        return out.asRow();
    }

    private String changed(String text, int length) {
        return strips
                ? Texts.trim(text, " ", false, true)
                : text + " ".repeat(Math.max(0, length - Texts.length(text)));
    }
}
