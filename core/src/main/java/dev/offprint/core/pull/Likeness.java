package dev.offprint.core.pull;

import dev.offprint.core.Ids;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Definition;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a puller sees of an article. */
final class Likeness {
    private Likeness() {}

    /** The table as it arrives, less any generated column whose expression may name one that doesn't. */
    static Table table(Cut cut) {
        Table table = cut.table();
        List<Pattern> hidden = cut.source().columnNames().stream()
                .filter(column -> !cut.publishes(column))
                .map(column -> Pattern.compile("(?i)(?<!\\w)" + Pattern.quote(column) + "(?!\\w)"))
                .toList();
        List<Column> columns = table.columns().stream()
                .filter(column -> column.generation() == null
                        || hidden.stream()
                                .noneMatch(name ->
                                        name.matcher(column.generation()).find()))
                .toList();
        Set<String> names = columns.stream().map(Column::name).collect(Collectors.toSet());
        boolean carriesMore = cut.source().indexes().stream()
                .anyMatch(index -> index.isAlwaysUnique()
                        && index.columns().equals(table.key())
                        && !names.containsAll(index.uses()));
        return new Table(
                table.engine(),
                cut.arrival(),
                columns,
                table.key(),
                table.indexes().stream()
                        .filter(index -> names.containsAll(index.uses()))
                        // The name of the key's index may list columns that it only carried.
                        .map(index -> carriesMore
                                        && index.definition().isEmpty()
                                        && index.columns().equals(table.key())
                                ? index.named(cut.arrival().name() + "_" + Ids.of(index.name()))
                                : index)
                        .toList());
    }

    /**
     * What the puller is to make of that table. It learns a filter only if it could evaluate it itself, which lets the
     * article share a table there.
     */
    static Definition definition(Definition definition, Optional<Cut> cut, int edition) {
        boolean showsFilter = definition.blanks() == Definition.Blanks.KEEP
                && !definition.baseTypes()
                && cut.flatMap(Cut::subscribersFilter).isPresent();
        Map<String, String> types = new TreeMap<>();
        cut.map(Likeness::table).stream()
                .flatMap(table -> table.columns().stream())
                .forEach(column ->
                        Optional.ofNullable(column.override()).ifPresent(type -> types.put(column.name(), type)));
        return new Definition(
                null, showsFilter ? definition.where() : null, true, false, Definition.Blanks.KEEP, types, edition);
    }

    /** Whether {@link #definition} needs the cut. */
    static boolean dependsOnTable(Definition definition) {
        return definition.where() != null || !definition.types().isEmpty();
    }

    /** Whether two cuts make the same of the same rows. */
    static boolean cutAlike(Cut one, Cut other) {
        return one.source().name().equals(other.source().name())
                && one.definition().equals(other.definition())
                && one.source().key().equals(other.source().key())
                && one.needed(one.source()).equals(other.needed(other.source()));
    }

    /** The article that a cut was made of. */
    static Inventory.Published article(Cut cut) {
        return new Inventory.Published(cut.source().name(), cut.arrival(), cut.definition());
    }
}
