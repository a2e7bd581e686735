package dev.offprint.core.config;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A named connection to one database.
 *
 * @param folder where a relative path in the URL starts
 * @param user for a driver that takes none in its URL
 * @param unicode whether character columns get their Unicode types, where an engine has both sorts
 */
public record Server(
        String name,
        String url,
        @Nullable String password,
        Path folder,
        @Nullable String user,
        boolean unicode) {
    public Server(String name, String url, @Nullable String password, Path folder) {
        this(name, url, password, folder, null, false);
    }

    /** The name alone, since the URL may hold a password. */
    @Override
    public String toString() {
        return name;
    }
}
