package dev.offprint.core.article;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Definition;
import dev.offprint.core.engine.Decoder;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.RowText;
import dev.offprint.core.filter.Filter;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.core.model.Values;
import dev.offprint.core.schema.Widening;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns rows of one layout, from the log or from a snapshot, into an article's rows. For one thread. */
public final class Selection {
    private record Slot(int index, Type.Kind kind, Decoder decoder) {}

    private final Cut cut;
    private final Layout layout;
    private final List<String> logged;
    private final int @Nullable [] picked;
    private final @Nullable Filter filter;
    private final Map<String, Slot> slots = new HashMap<>();
    private final @Nullable String mismatch;
    private final boolean identifies;
    private final @Nullable Blanking blanking;

    public Selection(Layout layout, Cut cut) {
        this.cut = cut;
        this.layout = layout;
        logged = layout.fields().stream().map(Field::name).toList();
        filter = cut.filter().orElse(null);
        List<String> published =
                cut.table().fieldNames().stream().map(cut.drift()::source).toList();
        picked = published.equals(logged)
                ? null
                : published.stream().mapToInt(logged::indexOf).toArray();
        Demand demand = cut.demand();
        List<Field> needed = cut.source().fields().stream()
                .filter(field -> demand.needs(field.name()))
                .toList();
        mismatch = mismatch(needed);
        List<String> key = cut.source().key();
        identifies = layout.identity()
                .containsAll(
                        key.isEmpty() || demand.oldRows()
                                ? needed.stream().map(Field::name).toList()
                                : key);
        if (filter != null) {
            filter.columns()
                    .forEach(field -> slots.put(
                            field.name(),
                            new Slot(
                                    logged.indexOf(field.name()),
                                    field.type().kind(),
                                    Engines.decoder(layout.encoding(), field.type()))));
        }
        blanking = cut.definition().blanks() == Definition.Blanks.KEEP ? null : new Blanking(cut, layout.encoding());
    }

    private @Nullable String mismatch(List<Field> needed) {
        for (Field field : needed) {
            int place = logged.indexOf(field.name());
            if (place < 0) {
                return "column " + field.name() + " was dropped or renamed";
            }
            if (!Widening.readsAlike(layout.fields().get(place).type(), field.type())) {
                return "the type of column " + field.name() + " changed";
            }
        }
        Set<String> known = cut.source().columns().stream().map(Column::name).collect(toSet());
        return logged.stream()
                .filter(name -> cut.definition().columns() == null && !known.contains(name))
                .map(name -> "column " + name + " was added")
                .findFirst()
                .orElse(null);
    }

    /** How the table was altered, if rows of this layout don't fit the article. */
    public @Nullable String mismatch() {
        return mismatch;
    }

    /** Whether a change of this layout fits the article, and holds enough to be filtered and found. */
    public boolean takes(Change.OfRow change) {
        return mismatch == null && (identifies || change instanceof Change.Insert);
    }

    /** The article's row; null if the filter leaves it out. */
    public @Nullable Row select(Row row) {
        return filter == null || passes(filter, row) ? project(row) : null;
    }

    /** The article's columns of a row, whether or not it passes the filter. */
    public Row project(Row row) {
        Row projected = picked == null ? row : row.project(picked);
        return blanking == null ? projected : blanking.apply(projected);
    }

    /** An engine with loose types has its own rules for a value of another kind. A date that is text compares as text. */
    private static Value comparable(String column, Slot slot, Value value) {
        Value typed = switch (slot.kind()) {
            case BOOLEAN, INTEGER, DECIMAL, FLOAT, TEXT -> Values.as(slot.kind(), value);
            case DATE, TIME, TIMESTAMP, INSTANT ->
                value instanceof Value.Int || value instanceof Value.Real || value instanceof Value.Bytes
                        ? null
                        : value;
            case DURATION, BYTES, UUID, JSON, OTHER -> value;
        };
        if (typed == null) {
            throw ReplicationException.stop("the value of column " + column + " isn't of the column's type");
        }
        return typed;
    }

    private boolean passes(Filter predicate, Row row) {
        try {
            return predicate.passes(new Columns(row));
        } catch (ReplicationException e) {
            throw ReplicationException.stop(
                    "the filter of table %s fails on row %s: %s. Change the article's `where`"
                            .formatted(
                                    cut.source().name(),
                                    RowText.key(cut.table(), layout.encoding(), project(row)),
                                    e.message()),
                    e);
        }
    }

    /** A row's values by their columns' names. */
    private final class Columns implements Function<String, @Nullable Value> {
        private final Row row;

        Columns(Row row) {
            this.row = row;
        }

        @Override
        public @Nullable Value apply(String column) {
            Slot slot = requireNonNull(slots.get(column));
            int field = row.field(slot.index());
            return row.size(field) < 0
                    ? null
                    : comparable(column, slot, slot.decoder().decode(row, field));
        }
    }
}
