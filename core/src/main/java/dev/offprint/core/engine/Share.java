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

    public Share union(Share other) {
        return filter == null || other.filter == null ? ALL : new Share(filter.or(other.filter));
    }

    public Share intersection(Share other) {
        return filter == null ? other : other.filter == null ? this : new Share(filter.and(other.filter));
    }
}
