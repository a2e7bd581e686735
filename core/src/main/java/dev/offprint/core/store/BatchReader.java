package dev.offprint.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.Json;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Alteration;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Transaction;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns batches back into transactions, whose rows are views of the batch's bytes. For one thread. */
public final class BatchReader {
    private final Layouts layouts;
    private List<String> route = List.of();

    public BatchReader(Layouts layouts) {
        this.layouts = layouts;
    }

    /** Reads the next batch of a log. The parts of a large transaction must come in order. */
    public List<Transaction> read(Batch batch) {
        try {
            return records(batch);
        } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException e) {
            throw ReplicationException.stop("the store is damaged: it holds a batch that can't be read", e);
        }
    }

    private List<Transaction> records(Batch batch) {
        ByteBuffer in = ByteBuffer.wrap(batch.bytes());
        if (in.get() != BatchWriter.VERSION) {
            throw ReplicationException.stop(
                    "the store holds a batch of a newer format; use the Offprint that wrote it");
        }
        List<@Nullable Layout> numbered = new ArrayList<>();
        List<Transaction> transactions = new ArrayList<>(batch.transactions() + 1);
        List<Change> changes = new ArrayList<>();
        int start = 0;
        while (in.hasRemaining()) {
            byte tag = in.get();
            switch (tag) {
                case 'L' -> declare(numbered, Objects.checkIndex(in.getInt(), batch.size()), layouts.get(text(in)));
                case 'R' ->
                    route = Stream.generate(() -> text(in)).limit(in.getInt()).toList();
                case 'I' -> changes.add(new Change.Insert(layout(in, numbered), row(in)));
                case 'U' -> changes.add(new Change.Update(layout(in, numbered), null, row(in)));
                case 'K' -> changes.add(new Change.Update(layout(in, numbered), row(in), row(in)));
                case 'D' -> changes.add(new Change.Delete(layout(in, numbered), row(in)));
                case 'T' -> changes.add(new Change.Truncate(new Name(text(in), text(in))));
                case 'A' -> changes.add(new Change.Altered(Json.read(text(in), Alteration.class)));
                case 'P' -> changes.add(new Change.Dropped(new Name(text(in), text(in)), null));
                case 'N' -> changes.add(new Change.Dropped(new Name(text(in), text(in)), new Name(text(in), text(in))));
                case 'G' -> changes.add(new Change.Gap(new Name(text(in), text(in)), text(in)));
                case 'S' -> changes.add(new Change.Stale(new Name(text(in), text(in)), text(in)));
                case 'X' -> changes.add(new Change.Cascade(layout(in, numbered), row(in), null));
                case 'Y' -> changes.add(new Change.Cascade(layout(in, numbered), row(in), row(in)));
                case 'C' -> {
                    int bytes = in.position() - start;
                    transactions.add(new Transaction(
                            in.getLong(), in.getLong(), batch.storedMicros(), route, changes, true, bytes));
                    changes = new ArrayList<>(4);
                    route = List.of();
                    start = in.position();
                }
                default -> throw ReplicationException.stop("the store holds a batch with the unknown record " + tag);
            }
        }
        if (!changes.isEmpty()) {
            int bytes = in.position() - start;
            transactions.add(new Transaction(batch.place(), 0, batch.storedMicros(), route, changes, false, bytes));
        }
        return transactions;
    }

    private static void declare(List<@Nullable Layout> numbered, int number, Layout layout) {
        while (numbered.size() <= number) {
            numbered.add(null);
        }
        numbered.set(number, layout);
    }

    private static Layout layout(ByteBuffer in, List<@Nullable Layout> numbered) {
        int number = Buffer.intAt(in.array(), in.position());
        in.position(in.position() + Integer.BYTES);
        Layout layout = numbered.get(number);
        if (layout == null) {
            throw new IllegalArgumentException("a layout that it didn't declare");
        }
        return layout;
    }

    private static Row row(ByteBuffer in) {
        Row row = Row.at(in.array(), in.position());
        in.position(in.position() + row.length());
        return row;
    }

    private static String text(ByteBuffer in) {
        byte[] text = new byte[Objects.checkIndex(in.getInt(), in.limit())];
        in.get(text);
        return new String(text, UTF_8);
    }
}
