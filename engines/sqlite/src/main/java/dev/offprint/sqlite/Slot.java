package dev.offprint.sqlite;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Decoder;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.RowText;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import dev.offprint.jdbc.Sql;
import org.jspecify.annotations.Nullable;

/** How one field of an article's rows is stored in its column. */
final class Slot {
    private final Table article;
    private final Encoding encoding;
    private final Field field;
    private final String declaration;
    private final Affinity affinity;
    private final Decoder decoder;

    Slot(Table article, Encoding encoding, Field field, String declaration) {
        this.article = article;
        this.encoding = encoding;
        this.field = field;
        this.declaration = declaration;
        affinity = Affinity.of(declaration);
        decoder = Engines.decoder(encoding, field.type());
    }

    String column() {
        return Sql.quote(field.name());
    }

    /** Whether it keeps the sign of a zero, which comparisons don't see. */
    boolean signedZero() {
        return affinity == Affinity.NONE && field.type().kind() == Type.Kind.FLOAT;
    }

    /** As {@link Affinity#store}, and null for NULL. */
    @Nullable
    Object stored(Row row, int place) {
        if (row.size(place) < 0) {
            return null;
        }
        Object stored = affinity.store(decoder.decode(row, place));
        if (stored == null) {
            throw ReplicationException.stop(
                    "column %s of table %s is declared %s at the subscriber, which would change its value in row %s; declare it TEXT"
                            .formatted(field.name(), article.name(), declaration, RowText.key(article, encoding, row)));
        }
        return stored;
    }
}
