package dev.offprint.postgres.publisher;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.offprint.core.model.Alteration;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Name;
import dev.offprint.postgres.catalog.Relation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A difference that a look at the catalog found, and the place of the message that was then put into the log for it. The
 * message holds only the token, so that nobody else who may write to the log can stop a subscription.
 *
 * @param end a place at or after the message's commit
 * @param given whether the log reader has met the message, or needn't
 * @param before the columns that the table had
 */
record Marker(
        String token,
        long place,
        long end,
        String timeline,
        boolean given,
        Difference difference,
        List<Relation.Attribute> before) {
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
    @JsonSubTypes({
        @JsonSubTypes.Type(value = Gone.class, name = "gone"),
        @JsonSubTypes.Type(value = Lost.class, name = "lost"),
        @JsonSubTypes.Type(value = Described.class, name = "described")
    })
    sealed interface Difference {}

    record Gone(@Nullable Name renamedTo) implements Difference {}

    /** Rows before the marker may look as if nothing had happened, so none is to be trusted. */
    record Lost(String cause) implements Difference {}

    /**
     * A change that kept the rows' values.
     *
     * @param early what holds before and after it, for rows that show the change ahead of the marker; null if a notice precedes them
     */
    record Described(Alteration alteration, @Nullable Alteration early) implements Difference {}

    Marker asGiven() {
        return new Marker(token, place, end, timeline, true, difference, before);
    }

    /** Whether the reader has gone by without meeting it, or a failover may have lost its message. */
    boolean isMissing(long released, String timelineNow) {
        return !given && (released >= end || !timelineNow.equals(timeline));
    }

    Change change(Name table) {
        if (difference instanceof Described described) {
            return new Change.Altered(described.alteration());
        }
        return difference instanceof Gone gone
                ? new Change.Dropped(table, gone.renamedTo())
                : new Change.Stale(table, ((Lost) difference).cause());
    }
}
