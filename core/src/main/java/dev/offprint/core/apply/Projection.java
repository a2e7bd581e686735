package dev.offprint.core.apply;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.model.Column;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns rows as the log laid them out into rows of an article, if the table is still what was copied. */
final class Projection {
    private final int @Nullable [] picked;
    private final @Nullable String mismatch;

    Projection(Layout layout, Table table) {
        List<String> logged = layout.fields().stream().map(Field::name).toList();
        int[] places = table.fields().stream()
                .mapToInt(field -> logged.indexOf(field.name()))
                .toArray();
        picked = Arrays.equals(places, IntStream.range(0, logged.size()).toArray()) ? null : places;
        mismatch = mismatch(layout, table, places);
    }

    private static @Nullable String mismatch(Layout layout, Table table, int[] places) {
        List<Field> fields = table.fields();
        for (int i = 0; i < places.length; i++) {
            if (places[i] < 0) {
                return "column " + fields.get(i).name() + " was dropped or renamed";
            }
            if (!layout.fields().get(places[i]).type().equals(fields.get(i).type())) {
                return "the type of column " + fields.get(i).name() + " changed";
            }
        }
        Set<String> known = table.columns().stream().map(Column::name).collect(toSet());
        for (Field field : layout.fields()) {
            if (!known.contains(field.name())) {
                return "column " + field.name() + " was added";
            }
        }
        List<String> needed =
                table.key().isEmpty() ? fields.stream().map(Field::name).toList() : table.key();
        return layout.identity().containsAll(needed) ? null : "its key or its replica identity changed";
    }

    /** How the table was altered, if rows of this layout don't fit the article. */
    @Nullable
    String mismatch() {
        return mismatch;
    }

    Row of(Row row) {
        return picked == null ? row : row.project(picked);
    }
}
