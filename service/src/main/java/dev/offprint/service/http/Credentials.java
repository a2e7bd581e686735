package dev.offprint.service.http;

import static java.util.Objects.requireNonNullElse;

import io.javalin.http.Context;
import io.javalin.security.BasicAuthCredentials;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a request's header {@code Authorization}. One that is malformed counts as absent. */
public final class Credentials {
    public static final String HEADER = "Authorization";

    private Credentials() {}

    public static Optional<String> token(@Nullable String header) {
        return after("Bearer", header);
    }

    public static Optional<BasicAuthCredentials> basic(Context context) {
        try {
            return after("Basic", context.header(HEADER)).map(encoded -> context.basicAuthCredentials());
        } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
            return Optional.empty();
        }
    }

    private static Optional<String> after(String scheme, @Nullable String header) {
        String[] words = requireNonNullElse(header, "").strip().split("\\s+", 2);
        return words.length == 2 && words[0].equalsIgnoreCase(scheme) ? Optional.of(words[1]) : Optional.empty();
    }
}
