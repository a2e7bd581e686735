package dev.offprint.mysql.catalog;

import dev.offprint.core.model.Table;
import org.jspecify.annotations.Nullable;

/**
 * A table, with what reading its log takes beside its description.
 *
 * @param rowEnd in a system-versioned table, the column that tells a current row from history
 * @param computes whether the server computes some of its columns from others
 */
public record Described(Table table, @Nullable String rowEnd, boolean computes, boolean transactional) {}
