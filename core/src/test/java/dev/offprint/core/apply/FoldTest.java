package dev.offprint.core.apply;

import static dev.offprint.core.Fixtures.row;
import static dev.offprint.core.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.engine.TableWriter;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Row;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class FoldTest {
    /** A table that refuses what a subscriber would. A row's key is its first and last value. */
    private static final class Model implements TableWriter {
        final Map<Row, Row> rows = new HashMap<>();
        int writes;

        static Row key(Row row) {
            return row(value(row, 0), value(row, 2));
        }

        @Override
        public Order order() {
            return Order.INVISIBLE;
        }

        @Override
        public void insert(Row row) {
            writes++;
            assertThat(row.isComplete()).isTrue();
            assertThat(rows.put(key(row), row)).isNull();
        }

        @Override
        public void update(Row before, Row after) {
            Row old = rows.remove(key(before));
            assertThat(old).isNotNull();
            insert(after.over(old));
        }

        @Override
        public void delete(Row row) {
            writes++;
            assertThat(rows.remove(key(row))).isNotNull();
        }

        @Override
        public void apply(List<Row> deletes, List<Row> updates, List<Row> inserts) {
            deletes.forEach(this::delete);
            updates.forEach(row -> update(row, row));
            inserts.forEach(this::insert);
        }
    }

    @Property(seed = "20", tries = 500)
    void aFoldedHistoryLeavesTheSameRowsAsTheHistory(
            @ForAll @Size(max = 60) List<@IntRange(max = 99_999) Integer> draws, @ForAll boolean keepsRowIdentity) {
        Model ordered = new Model();
        Model folded = new Model();
        for (int id = 0; id < 3; id++) {
            ordered.insert(row(id, 7, 0));
            folded.insert(row(id, 7, 0));
        }
        Fold fold = new KeyedFold(new int[] {0, 2}, keepsRowIdentity);
        for (int draw : draws) {
            Row before = row(draw % 3, Row.NULL, draw / 3 % 2);
            Row after = row(draw / 6 % 3, draw / 36 % 3 == 0 ? Row.UNCHANGED : draw, draw / 18 % 2);
            Consumer<TableWriter> change;
            boolean taken;
            if (!ordered.rows.containsKey(Model.key(before))) {
                Row inserted = row(value(before, 0), draw, value(before, 2));
                change = writer -> writer.insert(inserted);
                taken = fold.insert(inserted);
            } else if (draw / 108 % 4 == 0) {
                change = writer -> writer.delete(before);
                taken = fold.delete(before);
            } else {
                Row old = ordered.rows.containsKey(Model.key(after)) ? after : before;
                change = writer -> writer.update(old, after);
                taken = fold.update(old, after);
            }
            change.accept(ordered);
            if (!taken) {
                fold.writeTo(folded);
                change.accept(folded);
            }
        }
        fold.writeTo(folded);
        assertThat(folded.rows).isEqualTo(ordered.rows);
    }

    @Test
    void aHotRowIsWrittenOnceAndAFleetingOneNever() {
        Model table = new Model();
        table.rows.put(row(1, 0), row(1, 0, 0));
        Fold fold = new KeyedFold(new int[] {0, 2}, false);
        for (int n = 1; n <= 1000; n++) {
            Row hot = row(1, n, 0);
            assertThat(fold.insert(row(2, n, 0)) && fold.update(hot, hot) && fold.delete(row(2, n, 0)))
                    .isTrue();
        }
        fold.writeTo(table);
        assertThat(table.writes).isEqualTo(1);
        assertThat(table.rows.values()).containsExactly(row(1, 1000, 0));
    }

    @Test
    void keysOfEqualBytesInDifferentFieldsStayApart() {
        Row one = new Buffer(16)
                .putShort(2)
                .putField(new byte[0])
                .putField(new byte[] {0})
                .asRow();
        Row other = new Buffer(16)
                .putShort(2)
                .putField(new byte[] {0})
                .putField(new byte[0])
                .asRow();
        assertThat(new Key(new int[] {0, 1}).compare(one, other)).isNegative();
        assertThat(new Key(new int[] {1}).compare(one, other)).isPositive();
        assertThat(new Key(new int[] {0, 1}).compare(one, one)).isZero();
    }

    @Test
    void keysOfAnyLengthAreFoundAgainAsTheTableGrows() {
        Key key = new Key(new int[] {0});
        KeyedRows rows = new KeyedRows(key);
        Random random = new Random(3);
        for (int most : new int[] {3000, 10, 3000}) {
            Map<Row, Integer> numbers = new HashMap<>();
            for (int i = 0; i < most; i++) {
                // Mostly zeros, so that many differ only in their length or in one late byte.
                byte[] value = new byte[random.nextInt(40)];
                if (value.length > 0) {
                    value[random.nextInt(value.length)] = (byte) (random.nextInt(3) - 1);
                }
                Row row = new Buffer(64).putShort(1).putField(value).asRow();
                assertThat(rows.find(row, key.hash(row))).isEqualTo(numbers.getOrDefault(row, KeyedRows.ABSENT));
                numbers.computeIfAbsent(row, absent -> rows.add(row, key.hash(row)));
            }
            rows.clear();
        }
    }
}
