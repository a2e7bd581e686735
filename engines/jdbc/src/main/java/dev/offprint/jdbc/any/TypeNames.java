package dev.offprint.jdbc.any;

import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Type;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.write.Blueprint;
import java.sql.Types;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/** Picks a database's type for each logical one, from the list that its driver gives. */
public final class TypeNames {
    private static final int LONGEST_KEY = 450;
    private static final int LONG_ENOUGH = 1 << 24;
    private static final int MOST_DIGITS = 65;
    private static final int MICROSECONDS = 6;

    /**
     * One of the database's types.
     *
     * @param code as in {@link Types}
     * @param precision the most digits, characters or bytes
     * @param sized whether it takes a size in brackets
     */
    record Offer(int code, String name, long precision, int scale, boolean sized) {
        /** The size goes where the name has empty brackets, before a time zone, or last. */
        String of(String size) {
            return !sized
                    ? name
                    : name.contains("()")
                            ? name.replace("()", "(" + size + ")")
                            : name.replaceFirst("(?i)( with .*)?$", "(" + size + ")$0");
        }
    }

    /** Its drivers list the legacy types first, and rowversion as "timestamp". */
    private static final List<Offer> SQL_SERVER = List.of(
            new Offer(Types.BIT, "bit", 1, 0, false),
            new Offer(Types.SMALLINT, "smallint", 5, 0, false),
            new Offer(Types.INTEGER, "int", 10, 0, false),
            new Offer(Types.BIGINT, "bigint", 19, 0, false),
            new Offer(Types.DECIMAL, "decimal", 38, 38, true),
            new Offer(Types.REAL, "real", 24, 0, false),
            new Offer(Types.DOUBLE, "float", 53, 0, false),
            new Offer(Types.VARCHAR, "varchar() collate Latin1_General_100_BIN2_UTF8", 8000, 0, true),
            new Offer(Types.CLOB, "varchar(max) collate Latin1_General_100_BIN2_UTF8", Integer.MAX_VALUE, 0, false),
            new Offer(Types.NVARCHAR, "nvarchar() collate Latin1_General_100_BIN2", 4000, 0, true),
            new Offer(Types.NCLOB, "nvarchar(max) collate Latin1_General_100_BIN2", Integer.MAX_VALUE, 0, false),
            new Offer(Types.VARBINARY, "varbinary", 8000, 0, true),
            new Offer(Types.BLOB, "varbinary(max)", Integer.MAX_VALUE, 0, false),
            new Offer(Types.DATE, "date", 10, 0, false),
            new Offer(Types.TIME, "time", 16, 7, true),
            new Offer(Types.TIMESTAMP, "datetime2", 27, 7, true),
            new Offer(Types.TIMESTAMP_WITH_TIMEZONE, "datetimeoffset", 34, 7, true));

    private static final List<Offer> ORACLE = List.of(
            new Offer(Types.DECIMAL, "NUMBER", 38, 38, true),
            new Offer(Types.DOUBLE, "BINARY_DOUBLE", 53, 0, false),
            new Offer(Types.VARCHAR, "VARCHAR2", 4000, 0, true),
            new Offer(Types.CLOB, "CLOB", Integer.MAX_VALUE, 0, false),
            new Offer(Types.NVARCHAR, "NVARCHAR2", 2000, 0, true),
            new Offer(Types.NCLOB, "NCLOB", Integer.MAX_VALUE, 0, false),
            new Offer(Types.VARBINARY, "RAW", 2000, 0, true),
            new Offer(Types.BLOB, "BLOB", Integer.MAX_VALUE, 0, false),
            new Offer(Types.DATE, "DATE", 7, 0, false),
            new Offer(Types.TIMESTAMP, "TIMESTAMP", 11, 9, true),
            new Offer(Types.TIMESTAMP_WITH_TIMEZONE, "TIMESTAMP WITH TIME ZONE", 13, 9, true));

    private final List<Offer> offers;
    private final boolean unicode;

    /** What one character may take of a column's size. */
    private final int unitsPerCharacter;

    private TypeNames(List<Offer> offers, boolean unicode, boolean countsBytes) {
        this.offers = offers;
        this.unicode = unicode;
        unitsPerCharacter = countsBytes && !unicode ? 4 : 2;
    }

    /** For a product whose types are listed here. */
    public static Optional<TypeNames> listed(Product product, boolean unicode) {
        return Optional.ofNullable(
                        product == Product.SQL_SERVER ? SQL_SERVER : product == Product.ORACLE ? ORACLE : null)
                .map(offers -> new TypeNames(offers, unicode, true));
    }

    static TypeNames of(Sql sql, Product product, boolean unicode) {
        return listed(product, unicode)
                .orElseGet(() -> new TypeNames(
                        sql.listOf(
                                connection -> connection.getMetaData().getTypeInfo(),
                                row -> new Offer(
                                        row.getInt("DATA_TYPE"),
                                        row.getString("TYPE_NAME"),
                                        row.getLong("PRECISION"),
                                        row.getInt("MAXIMUM_SCALE"),
                                        !requireNonNullElse(row.getString("CREATE_PARAMS"), "")
                                                .isBlank())),
                        unicode,
                        false));
    }

    /** The driver lists the types of one code from the closest on. */
    private Optional<Offer> first(int... codes) {
        return IntStream.of(codes)
                .boxed()
                .flatMap(code -> offers.stream().filter(offer -> offer.code() == code))
                .findFirst();
    }

    /** An indexed column must be one that can be compared, which a large object isn't. */
    public String declare(Column column, boolean indexed) {
        Type.Scalar type = Blueprint.scalar(column);
        return Blueprint.override(column, text(Type.UNBOUNDED, indexed), bytes(Type.UNBOUNDED, indexed))
                .orElseGet(() -> switch (type.kind()) {
                    case BOOLEAN ->
                        first(Types.BOOLEAN, Types.BIT).map(Offer::name).orElseGet(() -> integer(2));
                    case INTEGER -> integer(type.size());
                    case DECIMAL -> decimal(type).orElseGet(() -> text(Type.UNBOUNDED, indexed));
                    case FLOAT ->
                        (type.size() == Float.SIZE
                                        ? first(Types.REAL, Types.DOUBLE, Types.FLOAT)
                                        : first(Types.DOUBLE, Types.FLOAT))
                                .orElseThrow(() -> lacks("floats"))
                                .name();
                    case TEXT -> text(type.size(), indexed);
                    case BYTES -> bytes(type.size(), indexed);
                    case DATE ->
                        first(Types.DATE, Types.TIMESTAMP).map(Offer::name).orElseGet(() -> ascii(16));
                    case TIME -> precise(Types.TIME).orElseGet(() -> ascii(15));
                    case TIMESTAMP -> precise(Types.TIMESTAMP).orElseGet(() -> ascii(40));
                    case INSTANT ->
                        precise(Types.TIMESTAMP_WITH_TIMEZONE)
                                .or(() -> precise(Types.TIMESTAMP))
                                .orElseGet(() -> ascii(40));
                    case DURATION -> ascii(20);
                    case UUID -> ascii(36);
                    case JSON, OTHER -> text(Type.UNBOUNDED, indexed);
                });
    }

    String integer(int bits) {
        return (bits <= Short.SIZE
                        ? first(Types.SMALLINT, Types.INTEGER, Types.BIGINT)
                        : bits <= Integer.SIZE ? first(Types.INTEGER, Types.BIGINT) : first(Types.BIGINT))
                .map(Offer::name)
                .or(() -> first(Types.DECIMAL, Types.NUMERIC)
                        .map(offer ->
                                offer.of(Long.toString(-(1L << (bits - 1))).length() - 1 + ",0")))
                .orElseThrow(() -> lacks("integers"));
    }

    private Optional<String> decimal(Type.Scalar type) {
        return first(Types.DECIMAL, Types.NUMERIC).flatMap(offer -> {
            int most = (int) Math.min(offer.precision(), MOST_DIGITS);
            Blueprint.Digits digits = type.size() == Type.UNBOUNDED
                    ? new Blueprint.Digits(most, Math.min(30, most / 2 + 1))
                    : Blueprint.digits(type);
            return Optional.of(offer.of(digits.precision() + "," + digits.scale()))
                    .filter(name -> digits.precision() <= offer.precision());
        });
    }

    private Optional<String> precise(int code) {
        return first(code)
                .filter(offer -> offer.scale() >= MICROSECONDS)
                .map(offer -> offer.of(Integer.toString(MICROSECONDS)));
    }

    private String ascii(int length) {
        return first(Types.VARCHAR).orElseThrow(() -> lacks("text")).of(Integer.toString(length));
    }

    String text(int characters, boolean indexed) {
        return sized(
                characters == Type.UNBOUNDED ? Long.MAX_VALUE : (long) characters * unitsPerCharacter,
                indexed,
                (unicode ? first(Types.NVARCHAR, Types.VARCHAR) : first(Types.VARCHAR))
                        .orElseThrow(() -> lacks("text")),
                unicode
                        ? first(Types.NCLOB, Types.CLOB, Types.LONGNVARCHAR, Types.LONGVARCHAR)
                        : first(Types.CLOB, Types.LONGVARCHAR));
    }

    private String bytes(int length, boolean indexed) {
        return sized(
                length == Type.UNBOUNDED ? Long.MAX_VALUE : length,
                indexed,
                first(Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB).orElseThrow(() -> lacks("bytes")),
                first(Types.BLOB, Types.LONGVARBINARY));
    }

    private static String sized(long length, boolean indexed, Offer varying, Optional<Offer> large) {
        if (length <= varying.precision() || (varying.precision() >= LONG_ENOUGH && !indexed) || large.isEmpty()) {
            return varying.of(Long.toString(Math.max(1, Math.min(length, varying.precision()))));
        }
        return indexed
                ? varying.of(Long.toString(
                        varying.precision() >= LONG_ENOUGH
                                ? varying.precision()
                                : Math.min(LONGEST_KEY, varying.precision())))
                : large.get().name();
    }

    private static ReplicationException lacks(String what) {
        return ReplicationException.stop(
                "the subscriber's driver lists no type for " + what + "; name one with the article's `types`");
    }
}
