package dev.offprint.jdbc.any;

import dev.offprint.core.Json;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.core.model.Values;
import dev.offprint.jdbc.write.Capacity;
import dev.offprint.jdbc.write.Form;
import java.sql.Clob;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A column that is known by its JDBC type. */
record JdbcForm(Metadata.Attribute attribute, Capacity capacity, Product product) implements Form {
    private static final int PIECE = 8000;

    static JdbcForm of(Metadata.Attribute attribute, Product product) {
        Set<Capacity.Trait> traits = EnumSet.of(Capacity.Trait.SIZE_IN_UTF16);
        if (attribute.isFixed()) {
            traits.add(Capacity.Trait.FIXED);
        }
        if (product == Product.ORACLE) {
            traits.add(Capacity.Trait.NEVER_EMPTY);
        }
        boolean loose = attribute.kind() == Type.Kind.DECIMAL && attribute.logicalSize() == Type.UNBOUNDED;
        return new JdbcForm(
                attribute,
                new Capacity(
                        attribute.kind(),
                        attribute.logicalSize(),
                        loose ? Short.MAX_VALUE : attribute.logicalScale(),
                        traits),
                product);
    }

    @Override
    public @Nullable Value fit(Value value) {
        Value fitted = capacity.fit(value);
        return fitted != null
                        && !product.keepsOldDays()
                        && capacity.kind() != Type.Kind.TEXT
                        && Moments.isSkippedDay(fitted)
                ? null
                : fitted;
    }

    @Override
    public void bind(PreparedStatement statement, int index, @Nullable Value fitted) throws SQLException {
        if (fitted == null) {
            statement.setNull(index, attribute.code());
        } else if (capacity.kind() == Type.Kind.TEXT || fitted instanceof Value.Text) {
            if (Set.of(Types.NCHAR, Types.NVARCHAR, Types.LONGNVARCHAR, Types.NCLOB)
                    .contains(attribute.code())) {
                statement.setNString(index, fitted.text());
            } else {
                statement.setString(index, fitted.text());
            }
        } else if (fitted instanceof Value.Bool bool) {
            statement.setBoolean(index, bool.value());
        } else if (fitted instanceof Value.Int integer) {
            statement.setLong(index, integer.value());
        } else if (fitted instanceof Value.Decimal decimal) {
            statement.setBigDecimal(index, decimal.value());
        } else if (fitted instanceof Value.Real real && attribute.isSingle()) {
            statement.setFloat(index, (float) real.value());
        } else if (fitted instanceof Value.Real real) {
            statement.setDouble(index, real.value());
        } else if (fitted instanceof Value.Bytes bytes) {
            statement.setBytes(index, bytes.value());
        } else {
            Moments.bind(statement, index, fitted, product);
        }
    }

    @Override
    public boolean isBytes() {
        return capacity.kind() == Type.Kind.BYTES;
    }

    @Override
    public boolean isPadded() {
        return attribute.isFixed() && capacity.kind() == Type.Kind.TEXT;
    }

    /** The column's value in a result, with all its digits and in no time zone. */
    @Nullable
    Value read(ResultSet row, int index) throws SQLException {
        Value value = switch (capacity.kind()) {
            case BOOLEAN -> new Value.Bool(row.getBoolean(index));
            case INTEGER -> new Value.Int(row.getLong(index));
            case FLOAT ->
                attribute.isSingle() ? Values.single(row.getFloat(index)) : new Value.Real(row.getDouble(index));
            case DECIMAL ->
                Optional.ofNullable(row.getString(index))
                        .map(text -> Values.read(Type.Kind.DECIMAL, text))
                        .orElse(null);
            case BYTES ->
                Optional.ofNullable(row.getBytes(index)).map(Value.Bytes::new).orElse(null);
            case DATE, TIME, TIMESTAMP, INSTANT -> Moments.read(row, index, capacity.kind(), product);
            case OTHER -> other(row, index);
            case TEXT, DURATION, UUID, JSON ->
                Optional.ofNullable(
                                product == Product.DERBY && attribute.code() == Types.CLOB
                                        ? inPieces(row.getClob(index))
                                        : row.getString(index))
                        .map(Value.Text::new)
                        .orElse(null);
        };
        return row.wasNull() ? null : value;
    }

    /** Derby's network driver fetches a long text in pieces, and makes question marks of a character that lies across two. */
    private static @Nullable String inPieces(@Nullable Clob clob) throws SQLException {
        if (clob == null) {
            return null;
        }
        StringBuilder text = new StringBuilder();
        for (long length = clob.length(); text.length() < length; ) {
            String piece = clob.getSubString(text.length() + 1L, (int) Math.min(PIECE, length - text.length()));
            text.append(
                    piece,
                    0,
                    piece.length() - (text.length() + piece.length() < length && piece.endsWith("?") ? 1 : 0));
        }
        return text.toString();
    }

    /** An array is a JSON list of its elements' texts, since a driver's own text for one may lose bytes. */
    private @Nullable Value other(ResultSet row, int index) throws SQLException {
        Object value = attribute.code() == Types.ARRAY ? element(row.getArray(index)) : row.getString(index);
        return value == null ? null : new Value.Text(value instanceof String text ? text : Json.write(value));
    }

    private static @Nullable Object element(@Nullable Object value) throws SQLException {
        Object plain = value instanceof java.sql.Array array ? array.getArray() : value;
        if (plain instanceof Object[] elements) {
            List<@Nullable Object> list = new ArrayList<>();
            for (Object element : elements) {
                list.add(element(element));
            }
            return list;
        }
        return plain instanceof byte[] bytes
                ? new Value.Bytes(bytes).text()
                : plain == null || plain instanceof Number || plain instanceof Boolean ? plain : plain.toString();
    }
}
