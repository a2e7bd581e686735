package dev.offprint.core.article;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Definition;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells what an article may show of a stored change, since a reader of it must not see past the filter. For one thread. */
public final class Sightings {
    /**
     * A change as the article gets it: a row that enters the filter is an insert, and one that leaves it a delete.
     *
     * @param judged false if the filter can't be applied to it, so that it may be a row from outside
     */
    public record Sighting(Change change, boolean judged) {}

    private record Use(Layout layout, Table source, Definition definition) {}

    private final Map<Use, Selection> selections = new HashMap<>();

    /** Empty if the filter leaves it out. No cut stands for the whole table. */
    public Optional<Sighting> of(Change change, @Nullable Cut cut) {
        if (cut == null || cut.definition().where() == null || !(change instanceof Change.OfRow row)) {
            return Optional.of(new Sighting(change, true));
        }
        Selection selection = selections.computeIfAbsent(
                new Use(row.layout(), cut.source(), cut.definition()), key -> new Selection(row.layout(), cut));
        if (!selection.takes(row)) {
            return Optional.of(new Sighting(change, false));
        }
        try {
            return delivered(row, selection).map(seen -> new Sighting(seen, true));
        } catch (ReplicationException e) {
            return Optional.of(new Sighting(change, false));
        }
    }

    private static Optional<Change> delivered(Change.OfRow row, Selection selection) {
        boolean had = selection.select(row.subject()) != null;
        if (row instanceof Change.Update update) {
            Row after = update.after().overKey(row.subject());
            if (had != (selection.select(after) != null)) {
                return Optional.of(
                        had ? new Change.Delete(row.layout(), row.subject()) : new Change.Insert(row.layout(), after));
            }
        }
        return had ? Optional.of(row) : Optional.empty();
    }
}
