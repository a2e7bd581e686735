package dev.offprint.core.model;

import java.util.List;
import java.util.Optional;

/**
 * The description of a published table.
 *
 * @param engine the engine whose declarations and definitions this holds
 * @param key the columns that tell its rows apart at every moment; empty if only whole rows do
 */
public record Table(String engine, Name name, List<Column> columns, List<String> key, List<Index> indexes) {
    /** What its rows hold, in order: every column that isn't generated. */
    public List<Field> fields() {
        return columns.stream()
                .filter(column -> !column.isGenerated())
                .map(column -> new Field(column.name(), column.type()))
                .toList();
    }

    /** Where the key's columns are among {@link #fields}. */
    public int[] keyFields() {
        List<String> names = fields().stream().map(Field::name).toList();
        return key.stream().mapToInt(names::indexOf).toArray();
    }

    public Optional<Column> column(String column) {
        return columns.stream().filter(each -> each.name().equals(column)).findFirst();
    }
}
