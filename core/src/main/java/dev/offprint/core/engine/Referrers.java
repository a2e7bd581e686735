package dev.offprint.core.engine;

import dev.offprint.core.model.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The rows of one table at a subscriber, found by the values of columns that aren't their key, as a foreign key finds
 * them. All is in the session's transaction, and in order with its writers.
 */
public interface Referrers {
    /** The rows whose columns hold one of some lists of values. */
    record Match(List<String> columns, List<List<Value>> keys) {}

    /** Gives each row's wanted values that aren't NULL, by column. */
    void find(Match match, List<String> wanted, Consumer<Map<String, Value>> rows);

    /** Gives a column's text in every row that has one. */
    void scan(String column, Consumer<String> texts);

    /** Whether the subscriber's column has the very collation that the publisher's has. */
    boolean comparesAlike(String column);

    void delete(Match match);

    /** An empty value is NULL. */
    void set(Match match, Map<String, Optional<Value>> values);
}
