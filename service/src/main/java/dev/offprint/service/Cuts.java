package dev.offprint.service;

import static java.util.stream.Collectors.toMap;

import dev.offprint.core.article.Cut;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Sets articles against their tables as those are now. */
final class Cuts {
    private Cuts() {}

    static List<Name> tables(Collection<Inventory.Published> articles) {
        return articles.stream().map(Inventory.Published::table).distinct().toList();
    }

    /** An article whose table has vanished is left out. What is wrong with the others is added to the findings. */
    static List<Cut> of(
            Collection<Inventory.Published> articles,
            Function<List<Name>, List<Table>> describing,
            List<Finding> findings) {
        Map<Name, Table> tables =
                describing.apply(tables(articles)).stream().collect(toMap(Table::name, table -> table));
        return articles.stream()
                .flatMap(article -> Stream.ofNullable(tables.get(article.table()))
                        .map(table -> Cut.of(table, article.definition(), article.arrival(), findings)))
                .toList();
    }
}
