package dev.offprint.sqlite.subscriber;

import dev.offprint.core.engine.Decoder;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.RowText;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.Tagged;
import dev.offprint.sqlite.Affinity;
import dev.offprint.sqlite.SqliteEngine;
import org.jspecify.annotations.Nullable;

/** How one field of an article's rows is stored in its column. */
final class Slot {
    private final Table article;
    private final Encoding encoding;
    private final Field field;
    private final String declaration;
    private final Affinity affinity;
    private final Decoder decoder;
    private final boolean fromSqlite;

    /** Whether the same affinity has already had its way with the values. */
    private final boolean keepsClasses;

    Slot(Table article, Encoding encoding, Field field, String declaration) {
        this.article = article;
        this.encoding = encoding;
        this.field = field;
        this.declaration = declaration;
        affinity = Affinity.of(declaration);
        fromSqlite = article.engine().equals(SqliteEngine.NAME);
        keepsClasses = fromSqlite && Affinity.of(field.type().label()) == affinity;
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
        Value value = decoder.decode(row, place);
        // Text that isn't valid would become bytes, which only a column that is declared for them may make of it.
        boolean invalid = value instanceof Value.Bytes
                && affinity != Affinity.NONE
                && (fromSqlite ? Tagged.isText(row, place) : field.type().kind() == Type.Kind.TEXT);
        Object stored = invalid ? null : (keepsClasses ? Affinity.NONE : affinity).store(value);
        if (stored == null) {
            throw RowText.unfit(
                    article, field.name(), "declared " + declaration, value, RowText.key(article, encoding, row));
        }
        return stored;
    }
}
