package dev.offprint.postgres.subscriber;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.TypeCatalog;
import dev.offprint.postgres.codec.Encodings;
import dev.offprint.postgres.connect.Connections;
import java.util.List;
import org.postgresql.util.PGobject;

/** How one field of an article's rows travels to its column: as the publisher's bytes, or as text that is cast. */
final class Wire implements CopyText.Printer {
    private static final long TEXT = 25;
    private static final long TEXT_ARRAY = 1009;

    private final Destination.Attribute attribute;
    private final CopyText.Printer converted;
    private final Fit fit;
    private final boolean binary;
    private final CopyText.Printer unconverted;

    private final boolean binaryArrays;
    private final String scalarType;
    private final String arrayType;

    private Wire(Site site, Table article, Field field, Destination.Attribute attribute, Encoding encoding) {
        this.attribute = attribute;

        TypeCatalog.Resolved type = attribute.type();
        fit = Fit.of(article, field.type(), type.type());
        // Before 17, the binary form of an infinite interval reads as a very long one, where its text is refused.
        binary = fit == Fit.SAME
                && encoding.equals(Encodings.BINARY)
                && (Connections.version(site.sql()) >= 17 || !holdsIntervals(field.type()));
        unconverted = CopyText.Printer.of(field, encoding);
        converted = Imports.printer(article, field, encoding, type.type(), attribute.declaration());
        binaryArrays = binary && type.arrayOid() != 0;
        scalarType = BinaryParameter.register(site.sql(), binary ? type.baseOid() : TEXT);
        arrayType = BinaryParameter.register(site.sql(), binaryArrays ? type.arrayOid() : TEXT_ARRAY);
    }

    static List<Wire> all(Site site, Table article, Destination destination, Encoding encoding) {
        return article.fields().stream()
                .map(field -> new Wire(
                        site,
                        article,
                        field,
                        requireNonNull(destination.attributes().get(field.name())),
                        encoding))
                .toList();
    }

    private static boolean holdsIntervals(Type type) {
        return type.name().name().equals("interval") || type.parts().stream().anyMatch(Wire::holdsIntervals);
    }

    Destination.Attribute attribute() {
        return attribute;
    }

    String column() {
        return Sql.quote(attribute.name());
    }

    boolean isBinary() {
        return binary;
    }

    /** An expression of the column's base type, from a parameter or an element of an array parameter. */
    String typed(String value) {
        return "(" + value + ")::" + attribute.type().baseName();
    }

    @Override
    public byte[] text(Row row, int field) {
        return (fit == Fit.SAME ? unconverted : converted).text(row, field);
    }

    PGobject parameter(Row row, int field) {
        if (binary || row.size(field) < 0) {
            return BinaryParameter.of(scalarType, row.bytes(), row.start(field), row.size(field));
        }
        byte[] text = text(row, field);
        return BinaryParameter.of(scalarType, text, 0, text.length);
    }

    /** Gathers this field of many rows into one array parameter. */
    final class Gatherer {
        private final Buffer out;

        Gatherer(int count) {
            // One dimension, a flag for NULLs that the server works out for itself, the type, the size and lower bound.
            out = new Buffer(32 + 12 * count)
                    .putInt(1)
                    .putInt(0)
                    .putInt((int) (binaryArrays ? attribute.type().baseOid() : TEXT))
                    .putInt(count)
                    .putInt(1);
        }

        void add(Row row, int field) {
            if (binaryArrays || row.size(field) < 0) {
                row.copy(field, out);
            } else {
                out.putField(text(row, field));
            }
        }

        PGobject parameter() {
            return BinaryParameter.of(arrayType, out.array(), 0, out.size());
        }
    }
}
