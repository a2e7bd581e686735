package dev.offprint.postgres.subscriber;

import dev.offprint.core.Json;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.core.model.Values;
import dev.offprint.jdbc.write.Capacity;
import dev.offprint.postgres.codec.Encodings;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How the values of a publisher's type get into a column of the subscriber's. */
enum Fit {
    /** The column holds every value, in the same binary form. */
    SAME,
    /** Each value is checked, and sent as text. */
    CONVERTED,
    /** The server could change a value without saying so. */
    NONE;

    private static final Set<Type.Kind> NUMBERS = EnumSet.of(Type.Kind.INTEGER, Type.Kind.DECIMAL, Type.Kind.FLOAT);

    /** Another engine's values are each checked, whatever their column is declared as. */
    static Fit of(Table article, Type source, Type column) {
        return article.engine().equals(Encodings.ENGINE)
                ? of(source, column)
                : mayRound(column.base(), true) ? NONE : CONVERTED;
    }

    /** Whether the server changes what doesn't fit, where {@link #into} doesn't look: inside a value, or in a type that it doesn't know. */
    private static boolean mayRound(Type type, boolean outermost) {
        if (!(type instanceof Type.Scalar scalar)) {
            return type.parts().stream().anyMatch(part -> mayRound(part, false));
        }
        return scalar.kind() == Type.Kind.OTHER
                ? scalar.size() != Type.UNBOUNDED
                        || Set.of("money", "name", "char")
                                .contains(scalar.name().name())
                : !outermost
                        && scalar.kind() != Type.Kind.INTEGER
                        && (scalar.size() != Type.UNBOUNDED || scalar.kind() == Type.Kind.DATE);
    }

    static Fit of(Type source, Type column) {
        Type from = source.base();
        Type to = column.base();
        if (isSame(from, to)) {
            return SAME;
        }
        if (from instanceof Type.Array one && to instanceof Type.Array other) {
            // Nothing checks the elements, so they must be such that the server refuses what doesn't fit.
            Type element = other.element().base();
            boolean integers = one.element().kind() == Type.Kind.INTEGER && element.kind() == Type.Kind.INTEGER;
            return integers
                            || (one.element().kind() == Type.Kind.TEXT
                                    && element.kind() == Type.Kind.TEXT
                                    && size(element) == Type.UNBOUNDED)
                    ? CONVERTED
                    : NONE;
        }
        boolean converts = to.kind() == Type.Kind.TEXT
                || (NUMBERS.contains(from.kind()) && NUMBERS.contains(to.kind()))
                || (from.kind() == Type.Kind.DATE && to.kind() == Type.Kind.TIMESTAMP)
                || (from.kind() == to.kind()
                        && from.kind() != Type.Kind.OTHER
                        && !to.name().name().equals("jsonb"));
        return converts ? CONVERTED : NONE;
    }

    private static boolean isSame(Type source, Type column) {
        Type from = source.base();
        Type to = column.base();
        if (from instanceof Type.Scalar one && to instanceof Type.Scalar other) {
            boolean wider = other.size() == Type.UNBOUNDED
                    || (one.scale() == other.scale()
                            && (one.kind() == Type.Kind.OTHER
                                    ? one.size() == other.size()
                                    : one.size() <= other.size()));
            boolean padded =
                    one.name().name().equals("bpchar") && other.size() != Type.UNBOUNDED && one.size() != other.size();
            return one.name().name().equals(other.name().name()) && wider && !padded;
        }
        return from.getClass() == to.getClass()
                && from.parts().size() == to.parts().size()
                && IntStream.range(0, from.parts().size())
                        .allMatch(i -> isSame(from.parts().get(i), to.parts().get(i)));
    }

    private static int size(Type type) {
        return type instanceof Type.Scalar scalar ? scalar.size() : Type.UNBOUNDED;
    }

    /** The value as the column takes it; null where the server would change or refuse it. */
    static @Nullable Value into(Type column, Value value) {
        Type.Scalar scalar = column.base() instanceof Type.Scalar found ? found : null;
        Value typed = Values.as(column.kind(), value);

        boolean fits = typed != null
                && keeps(column, typed)
                && !(column.base().name().name().equals("jsonb") && Json.repeatsKey(typed.text()))
                && !(typed instanceof Value.Text && typed.text().indexOf(0) >= 0)
                && (scalar == null
                        || !(scalar.kind() == Type.Kind.INTEGER
                                || (scalar.kind() == Type.Kind.DECIMAL
                                        && typed instanceof Value.Decimal
                                        && scalar.size() != Type.UNBOUNDED))
                        || new Capacity(scalar.kind(), scalar.size(), scalar.scale(), Set.of()).fit(typed) != null);
        return fits ? typed : null;
    }

    /** False where the server would round or cut the value instead of refusing it. */
    private static boolean keeps(Type column, Value value) {
        if (!(column.base() instanceof Type.Scalar to)) {
            return true;
        }
        if (to.kind() == Type.Kind.TEXT) {
            return to.size() == Type.UNBOUNDED || value.text().codePoints().count() <= to.size();
        }
        if (to.kind() != Type.Kind.OTHER && (value instanceof Value.Time || value instanceof Value.Timestamp)) {
            Value.Time time = value instanceof Value.Timestamp stamp ? stamp.time() : (Value.Time) value;
            return BigDecimal.valueOf(time.micros(), 6).stripTrailingZeros().scale() <= to.size();
        }
        boolean finite = value instanceof Value.Int
                || value instanceof Value.Decimal
                || (value instanceof Value.Real real && Double.isFinite(real.value()));
        if (!finite) {
            return true;
        }
        BigDecimal exact = new BigDecimal(value.text());
        if (to.kind() == Type.Kind.FLOAT) {
            return Capacity.of(to.kind(), to.size()).fit(value) != null;
        }
        return to.kind() != Type.Kind.DECIMAL
                || exact.signum() == 0
                || exact.stripTrailingZeros().scale() <= to.scale();
    }
}
