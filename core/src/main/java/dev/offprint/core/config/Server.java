package dev.offprint.core.config;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A named connection to one database.
 *
 * @param folder where a relative path in the URL starts
 */
public record Server(String name, String url, @Nullable String password, Path folder) {
    /** The name alone, since the URL may hold a password. */
    @Override
    public String toString() {
        return name;
    }
}
