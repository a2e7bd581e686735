package dev.offprint.mysql.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.model.Buffer;
import java.util.Arrays;
import java.util.UUID;
import java.util.stream.IntStream;

/** The text of MariaDB's types that are stored as a fixed number of bytes. */
public final class Addresses {
    private Addresses() {}

    /** Of a {@code uuid}, an {@code inet4} or an {@code inet6}, whose trailing zero bytes may be left out. */
    public static byte[] print(String type, byte[] bytes, int start, int size) {
        byte[] whole = Arrays.copyOf(Arrays.copyOfRange(bytes, start, start + size), type.equals("inet4") ? 4 : 16);
        String text = switch (type) {
            case "uuid" -> new UUID(Buffer.longAt(whole, 0), Buffer.longAt(whole, Long.BYTES)).toString();
            case "inet4" -> dotted(whole, 0);
            default -> grouped(whole);
        };
        return text.getBytes(US_ASCII);
    }

    private static String dotted(byte[] bytes, int start) {
        return IntStream.range(start, start + 4)
                .mapToObj(i -> Integer.toString(bytes[i] & 0xff))
                .collect(joining("."));
    }

    /** As the server does: the first longest run of zeros is left out, even of one. */
    private static String grouped(byte[] bytes) {
        int[] groups = IntStream.range(0, 8)
                .map(i -> Buffer.shortAt(bytes, 2 * i) & 0xffff)
                .toArray();
        int gap = 0;
        int gapLength = 0;
        for (int i = 0, run = 0; i < groups.length; i++) {
            run = groups[i] == 0 ? run + 1 : 0;
            if (run > gapLength) {
                gapLength = run;
                gap = i + 1 - run;
            }
        }
        if (gap == 0 && (gapLength == 6 || (gapLength == 5 && groups[5] == 0xffff))) {
            return (gapLength == 6 ? "::" : "::ffff:") + dotted(bytes, 12);
        }
        return gapLength == 0 ? join(groups, 0, 8) : join(groups, 0, gap) + "::" + join(groups, gap + gapLength, 8);
    }

    private static String join(int[] groups, int from, int to) {
        return Arrays.stream(groups, from, to).mapToObj(Integer::toHexString).collect(joining(":"));
    }
}
