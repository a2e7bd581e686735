package dev.offprint.postgres.codec;

import dev.offprint.core.model.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;

/** The binary form of {@code numeric}: digits in base 10,000, the weight of the first, a sign and a scale. */
final class Numerics {
    private static final int NEGATIVE = 0x4000;
    private static final int NOT_A_NUMBER = 0xC000;
    private static final int INFINITY = 0xD000;
    private static final int NEGATIVE_INFINITY = 0xF000;
    private static final int DIGITS_IN_A_LONG = 4;

    private Numerics() {}

    static Value read(ByteBuffer in) {
        int count = Short.toUnsignedInt(in.getShort());
        int weight = in.getShort();
        int sign = Short.toUnsignedInt(in.getShort());
        int scale = in.getShort();
        return switch (sign) {
            case NOT_A_NUMBER -> Value.Special.NOT_A_NUMBER;
            case INFINITY -> Value.Special.INFINITY;
            case NEGATIVE_INFINITY -> Value.Special.NEGATIVE_INFINITY;
            default -> {
                BigDecimal size = digits(in, count)
                        .scaleByPowerOfTen(4 * (weight + 1 - count))
                        .setScale(scale, RoundingMode.UNNECESSARY);
                yield new Value.Decimal(sign == NEGATIVE ? size.negate() : size);
            }
        };
    }

    private static BigDecimal digits(ByteBuffer in, int count) {
        if (count <= DIGITS_IN_A_LONG) {
            long value = 0;
            for (int i = 0; i < count; i++) {
                value = value * 10_000 + in.getShort();
            }
            return BigDecimal.valueOf(value);
        }
        int low = count / 2;
        return digits(in, count - low).movePointRight(4 * low).add(digits(in, low));
    }
}
