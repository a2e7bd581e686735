package dev.offprint.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.UUID;

/** Short identifiers that are safe in any engine's names. */
public final class Ids {
    private static final int LENGTH = 12;

    private Ids() {}

    public static String random() {
        return of(UUID.randomUUID().toString());
    }

    /** The same identifier for the same parts. */
    public static String of(String... parts) {
        UUID digest = UUID.nameUUIDFromBytes(String.join("\0", parts).getBytes(UTF_8));
        return HexFormat.of().toHexDigits(digest.getMostSignificantBits()).substring(0, LENGTH);
    }
}
