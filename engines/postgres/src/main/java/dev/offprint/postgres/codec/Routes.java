package dev.offprint.postgres.codec;

import java.util.List;

/** How a subscriber tells a log reader of the same database which servers a transaction has passed. */
public final class Routes {
    /** Of the logical message that starts such a transaction. */
    public static final String PREFIX = "offprint.route";

    private Routes() {}

    public static String print(List<String> route) {
        return String.join("\n", route);
    }

    public static List<String> parse(String message) {
        return message.lines().toList();
    }
}
