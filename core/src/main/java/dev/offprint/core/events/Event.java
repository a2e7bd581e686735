package dev.offprint.core.events;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.article.Cut;
import dev.offprint.core.engine.RowText;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Transaction;
import dev.offprint.core.schema.Evolution;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Something that happened to an article. */
public sealed interface Event {
    /** The article as it is afterwards. */
    Cut cut();

    Stamp stamp();

    /** Names it in a message. */
    default String describe() {
        return "an event of table " + cut().source().name();
    }

    /**
     * The transaction that some events are of, or the snapshot.
     *
     * @param route the sinks whose writes have caused it
     */
    record Source(long place, long committedMicros, boolean snapshot, List<String> route) {
        /** Of events that no transaction has caused, made now. */
        static Source outsideLog(long place) {
            return new Source(place, Transaction.nowMicros(), true, List.of());
        }
    }

    /**
     * An event's place in its transaction.
     *
     * @param order among all its events, from 1
     * @param articleOrder among those of its article
     * @param last whether it is the last row of a snapshot
     */
    record Stamp(Source source, long order, long articleOrder, boolean last) {}

    enum Operation {
        READ("r"),
        INSERT("c"),
        /** The row before the update that follows. */
        BEFORE("b"),
        UPDATE("u"),
        DELETE("d");

        private final String code;

        Operation(String code) {
            this.code = code;
        }

        public String code() {
            return code;
        }
    }

    /**
     * Of one row. The rows hold the article's fields, and a value that the log left out is {@link Row#UNCHANGED}. A change
     * of key is a delete and then an insert.
     *
     * @param key a row that holds the key
     * @param otherKey for a half of a change of key, a row that holds the key of the other half
     */
    record OfRow(
            Cut cut,
            Encoding encoding,
            Operation operation,
            Row key,
            @Nullable Row before,
            @Nullable Row after,
            @Nullable Row otherKey,
            Stamp stamp)
            implements Event {
        @Override
        public String describe() {
            return "row " + RowText.key(cut.table(), encoding, key) + " of table "
                    + cut.source().name();
        }

        /** The columns that an update has, or for all that the log says may have, given other values. */
        public List<String> changedColumns() {
            Row now = requireNonNull(after);
            int[] fields = now.fields();
            int[] old = before == null ? null : before.fields();
            List<String> names = cut.table().fieldNames();
            return IntStream.range(0, fields.length)
                    .filter(i -> now.size(fields[i]) != Row.UNCHANGED
                            && !cut.table().key().contains(names.get(i)))
                    .filter(i -> before == null || old == null || !now.holdsSame(fields[i], before, old[i]))
                    .mapToObj(names::get)
                    .toList();
        }
    }

    /** All its rows are gone, or are about to be read again. */
    record Truncated(Cut cut, Stamp stamp) implements Event {}

    /** From here on its changes are delivered: for the first time, or again after some weren't. */
    record Started(Cut cut, Stamp stamp) implements Event {}

    record Altered(Evolution evolution, Stamp stamp) implements Event {
        @Override
        public Cut cut() {
            return evolution.after();
        }
    }

    /**
     * No more of its changes are delivered.
     *
     * @param dropped false if it has only left the subscription
     */
    record Ended(Cut cut, boolean dropped, @Nullable Name renamedTo, Stamp stamp) implements Event {}

    /** Rows have changed, or may have, that the log doesn't name. */
    record Unnamed(Cut cut, String cause, Stamp stamp) implements Event {}

    /** A foreign key's action may have changed rows that the log doesn't name: those that refer, perhaps through other tables, to the cascade's row. */
    record Cascaded(Cut cut, Change.Cascade cascade, Stamp stamp) implements Event {}
}
