package dev.offprint.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.Json;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Transaction;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Builds batches. A batch is a version byte and then records, each a tag and its content:
 *
 * <pre>
 * L  number, id              gives a layout a number, for the records after it; see {@link Layouts}
 * R  count, identities       the route of the transaction under way
 * I  layout, row             insert
 * U  layout, row             update that kept its identity
 * K  layout, row, row        update with the old row
 * D  layout, row             delete
 * T  schema, name            truncate
 * A  alteration              altered, as JSON
 * P  schema, name            dropped
 * N  schema, name, the same  renamed
 * G  schema, name, cause     gap
 * S  schema, name, cause     stale
 * X  layout, row             cascade of a delete
 * Y  layout, row, row        cascade of an update
 * C  place, time             commit
 * </pre>
 *
 * Numbers are big-endian, with 32 bits or for place and time 64; text is a size and UTF-8; rows are as in {@link Row}.
 */
public final class BatchWriter {
    static final byte VERSION = 1;

    private static final int FIRST_ROOM = 256;

    /** The room is used again, unless a huge value has stretched it. */
    private static final int LARGEST_KEPT = 4 << 20;

    private final Layouts layouts;
    private final Map<Layout, Integer> numbers = new HashMap<>();
    private Buffer out = new Buffer(FIRST_ROOM).put(VERSION);
    private @Nullable Layout lastLayout;
    private int lastNumber;
    private int committedSize = 1;
    private long place;
    private int transactions;
    private int changes;
    private int openChanges;
    private int copiedSize = 1;

    public BatchWriter(Layouts layouts) {
        this.layouts = layouts;
    }

    public int size() {
        return out.size();
    }

    /** The bytes of the transaction under way. */
    public int openSize() {
        return out.size() - committedSize;
    }

    public boolean hasCommitted() {
        return transactions > 0;
    }

    public void route(List<String> servers) {
        out.put('R').putInt(servers.size());
        servers.forEach(this::text);
    }

    public void change(Change change) {
        openChanges++;
        if (change instanceof Change.Insert insert) {
            begin('I', insert.layout()).put(insert.row());
        } else if (change instanceof Change.Update update) {
            Row before = update.before();
            if (before == null) {
                begin('U', update.layout()).put(update.after());
            } else {
                begin('K', update.layout()).put(before).put(update.after());
            }
        } else if (change instanceof Change.Delete delete) {
            begin('D', delete.layout()).put(delete.before());
        } else if (change instanceof Change.Cascade cascade) {
            Row after = cascade.after();
            begin(after == null ? 'X' : 'Y', cascade.layout()).put(cascade.before());
            Optional.ofNullable(after).ifPresent(out::put);
        } else if (change instanceof Change.Altered altered) {
            out.put('A');
            text(Json.write(altered.alteration()));
        } else if (change instanceof Change.Dropped dropped) {
            about(dropped.renamedTo() == null ? 'P' : 'N', change);
            Optional.ofNullable(dropped.renamedTo()).ifPresent(this::name);
        } else if (change instanceof Change.Gap gap) {
            about('G', change).text(gap.cause());
        } else if (change instanceof Change.Stale stale) {
            about('S', change).text(stale.cause());
        } else {
            about('T', change);
        }
    }

    private BatchWriter about(char tag, Change change) {
        out.put(tag);
        name(change.table());
        return this;
    }

    private void name(Name name) {
        text(name.schema());
        text(name.name());
    }

    public void commit(long commitPlace, long committedMicros) {
        out.put('C').putLong(commitPlace).putLong(committedMicros);
        committedSize = out.size();
        place = commitPlace;
        transactions++;
        changes += openChanges;
        openChanges = 0;
    }

    /** Forgets the transaction under way. */
    public void discard() {
        if (out.size() > committedSize) {
            out.truncate(committedSize);
            forgetNumbers();
            openChanges = 0;
        }
    }

    /** A copy of the transactions since the last copy, to be read and not stored: it counts nothing. None may be under way. */
    public Batch copyNewest() {
        layouts.save();
        Buffer copy = new Buffer(1 + committedSize - copiedSize)
                .put(VERSION)
                .put(out.array(), copiedSize, committedSize - copiedSize);
        copiedSize = committedSize;
        forgetNumbers();
        return new Batch(copy.array(), place, 0, 0, Transaction.nowMicros());
    }

    /** Hands over the whole transactions. The one under way moves on to the next batch. */
    public Batch takeCommitted() {
        layouts.save();
        Batch batch = new Batch(
                Arrays.copyOf(out.array(), committedSize), place, transactions, changes, Transaction.nowMicros());
        byte[] open = Arrays.copyOfRange(out.array(), committedSize, out.size());
        restart();
        if (open.length == 0) {
            forgetNumbers();
        } else {
            numbers.forEach(this::declare);
            out.put(open, 0, open.length);
        }
        return batch;
    }

    /** Hands over what there is of the transaction under way. There must be no whole one before it. */
    public Batch takePart() {
        layouts.save();
        Batch part = new Batch(Arrays.copyOf(out.array(), out.size()), 0, 0, openChanges, Transaction.nowMicros());
        restart();
        forgetNumbers();
        openChanges = 0;
        return part;
    }

    private void restart() {
        out = out.array().length > LARGEST_KEPT ? new Buffer(FIRST_ROOM).put(VERSION) : out;
        out.truncate(1);
        committedSize = 1;
        copiedSize = 1;
        transactions = 0;
        changes = 0;
    }

    private void forgetNumbers() {
        numbers.clear();
        lastLayout = null;
    }

    @SuppressWarnings("ReferenceEquality") // Changes to one table mostly come in runs.
    private Buffer begin(char tag, Layout layout) {
        if (layout != lastLayout) {
            Integer number = numbers.get(layout);
            if (number == null) {
                number = numbers.size();
                numbers.put(layout, number);
                declare(layout, number);
            }
            lastLayout = layout;
            lastNumber = number;
        }
        return out.put(tag).putInt(lastNumber);
    }

    private void declare(Layout layout, int number) {
        out.put('L').putInt(number);
        text(layouts.idOf(layout));
    }

    private void text(String text) {
        out.putField(text.getBytes(UTF_8));
    }
}
