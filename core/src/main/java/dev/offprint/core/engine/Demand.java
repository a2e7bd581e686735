package dev.offprint.core.engine;

import static java.util.stream.Collectors.toMap;

import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an article needs of a table.
 *
 * @param columns null for all
 * @param oldRows whether the log must hold the whole old row of an update or delete
 */
public record Demand(Name table, @Nullable List<String> columns, boolean oldRows) {
    /** One demand for each table, which meets all that were made of it. */
    public static Map<Name, Demand> merge(Collection<Demand> demands) {
        return demands.stream().collect(toMap(Demand::table, demand -> demand, Demand::and, LinkedHashMap::new));
    }

    public static List<Name> tables(Collection<Demand> demands) {
        return demands.stream().map(Demand::table).distinct().toList();
    }

    public boolean needs(String column) {
        return columns == null || columns.contains(column);
    }

    /** A description of the table, with only the columns that are needed. */
    public Table needed(Table described) {
        return new Table(
                described.engine(),
                described.name(),
                described.columns().stream()
                        .filter(column -> needs(column.name()))
                        .toList(),
                described.key(),
                List.of());
    }

    private Demand and(Demand other) {
        List<String> both = columns == null || other.columns == null
                ? null
                : Stream.concat(columns.stream(), other.columns.stream())
                        .distinct()
                        .toList();
        return new Demand(table, both, oldRows || other.oldRows);
    }
}
