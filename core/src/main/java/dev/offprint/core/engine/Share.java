package dev.offprint.core.engine;

import dev.offprint.core.filter.Filter;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a destination table that are an article's.
 *
 * @param filter null if all are
 */
public record Share(@Nullable Filter filter) {
    public static final Share ALL = new Share(null);

    public Share and(Share other) {
        return filter == null || other.filter == null ? ALL : new Share(filter.or(other.filter));
    }
}
