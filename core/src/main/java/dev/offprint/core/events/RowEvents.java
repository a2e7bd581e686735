package dev.offprint.core.events;

import dev.offprint.core.article.Cut;
import dev.offprint.core.article.Selection;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Row;
import dev.offprint.core.snapshot.ValueLimit;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Makes an article's events of the row changes of one layout. For one thread. */
final class RowEvents {
    private final Cut cut;
    private final Encoding encoding;
    private final Selection selection;
    private final Deliver.Before before;
    private final ValueLimit limit;
    private final int[] key;

    /** The fields of an old row that are worth showing: those that the log holds, or without a before image the key. */
    private final BitSet shown = new BitSet();

    private final boolean showsAll;

    RowEvents(Cut cut, Layout layout, Selection selection, Deliver.Before before, ValueLimit limit) {
        this.cut = cut;
        this.encoding = layout.encoding();
        this.selection = selection;
        this.before = before;
        this.limit = limit;
        key = cut.table().keyFields();
        List<String> names = cut.table().fieldNames();
        for (int i = 0; i < names.size(); i++) {
            shown.set(
                    i,
                    layout.identity().contains(cut.drift().source(names.get(i)))
                            && (before != Deliver.Before.NONE
                                    || key.length == 0
                                    || cut.table().key().contains(names.get(i))));
        }
        showsAll = shown.cardinality() == names.size();
    }

    /** Whether the change's old row is enough to filter and find it. */
    boolean takes(Change.OfRow change) {
        return selection.takes(change);
    }

    /** An update that leaves the filter is a delete, and one that enters it an insert. */
    void translate(Change.OfRow change, Supplier<Event.Stamp> stamps, Consumer<Event> events) {
        Row subject = selection.select(change.subject());
        Row old = change instanceof Change.Insert ? null : subject;
        Row now = change instanceof Change.Delete ? null : subject;
        boolean hasOld = change instanceof Change.Delete;
        if (change instanceof Change.Update update && update.before() != null) {
            now = selection.select(update.after());
            hasOld = true;
        }
        if (now != null) {
            limit.check(cut.table(), encoding, now);
        }
        if (old != null && now != null && (!hasOld || hasSameKey(old, now))) {
            // A table with no key has nothing else to say which row it was.
            Row image = hasOld && (before != Deliver.Before.NONE || key.length == 0) ? shown(old) : null;
            if (image != null && before == Deliver.Before.SEPARATE) {
                events.accept(
                        new Event.OfRow(cut, encoding, Event.Operation.BEFORE, old, image, null, null, stamps.get()));
                image = null;
            }
            events.accept(new Event.OfRow(cut, encoding, Event.Operation.UPDATE, old, image, now, null, stamps.get()));
            return;
        }
        if (old != null) {
            events.accept(
                    new Event.OfRow(cut, encoding, Event.Operation.DELETE, old, shown(old), null, now, stamps.get()));
        }
        if (now != null) {
            events.accept(new Event.OfRow(cut, encoding, Event.Operation.INSERT, now, null, now, old, stamps.get()));
        }
    }

    private boolean hasSameKey(Row old, Row now) {
        int[] oldFields = old.fields();
        int[] fields = now.fields();
        for (int index : key) {
            if (now.size(fields[index]) != Row.UNCHANGED && !now.holdsSame(fields[index], old, oldFields[index])) {
                return false;
            }
        }
        return true;
    }

    private Row shown(Row old) {
        if (showsAll) {
            return old;
        }
        Buffer out = new Buffer(old.length()).putShort(old.count());
        for (int i = 0, field = old.first(); i < old.count(); i++, field = old.next(field)) {
            if (shown.get(i)) {
                old.copy(field, out);
            } else {
                out.putInt(Row.UNCHANGED);
            }
        }
        return out.asRow();
    }
}
