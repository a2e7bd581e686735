package dev.offprint.sqlite.subscriber;

import dev.offprint.core.Ids;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Index;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.Affinity;
import dev.offprint.sqlite.SqliteFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that create an article's table and indexes. */
final class Definitions {
    private Definitions() {}

    static String name(Name table) {
        return table.inDefaultSchema() ? table.name() : table.schema() + "_" + table.name();
    }

    /** With a model, the columns take its affinities, and there is no primary key. */
    static String table(String name, Table article, @Nullable ExistingTable model) {
        List<String> parts = new ArrayList<>();
        for (Column column : article.columns()) {
            if (!column.isGenerated()) {
                String declaration = model == null
                        ? Affinity.declare(article, column)
                        : Affinity.of(model.attribute(column.name()).declaration())
                                .declaration();
                parts.add(Sql.quote(column.name()) + " " + declaration + (column.nullable() ? "" : " NOT NULL"));
            }
        }
        primaryKey(article)
                .filter(index -> model == null)
                .ifPresent(index -> parts.add("PRIMARY KEY (" + Sql.quoteAll(index.columns()) + ")"));
        return "CREATE TABLE " + Sql.quote(name) + " (" + String.join(", ", parts) + ")";
    }

    /** A deferrable key may collide for a moment, which SQLite's may not. */
    static Optional<Index> primaryKey(Table article) {
        return article.indexes().stream()
                .filter(index ->
                        index.role() == Index.Role.PRIMARY_KEY && index.isAlwaysUnique() && canBuild(article, index))
                .findFirst();
    }

    static boolean canBuild(Table article, Index index) {
        return !index.columns().isEmpty() && article.fieldNames().containsAll(index.columns());
    }

    /** Those beside the primary key, each under the first of its names that is free. */
    static List<String> indexes(Copy copy, Predicate<String> isFree) {
        Table article = copy.table();
        return article.indexes().stream()
                .filter(index ->
                        canBuild(article, index) && !primaryKey(article).equals(Optional.of(index)))
                .map(index -> index(copy, index, isFree))
                .toList();
    }

    static String index(Copy copy, Index index, Predicate<String> isFree) {
        return "CREATE %sINDEX %s ON %s (%s)"
                .formatted(
                        index.isAlwaysUnique() ? "UNIQUE " : "",
                        Sql.quote(indexNames(copy, index)
                                .filter(isFree)
                                .findFirst()
                                .orElseThrow()),
                        Sql.quote(copy.destination().name()),
                        Sql.quoteAll(index.columns()));
    }

    /** A pragma finds a name at once, where the catalog is read from end to end. */
    static boolean isFree(Sql sql, String name) {
        return !SqliteFile.hasTable(sql, name) && !sql.exists("select 1 from pragma_index_info(?)", name);
    }

    /** All of a file's tables and indexes share one set of names, so an index has a second to fall back on. */
    static Stream<String> indexNames(Copy copy, Index index) {
        String name = name(new Name(copy.table().name().schema(), index.name()));
        return Stream.of(name, "index_" + name + "_" + Ids.of(copy.destination().name(), name))
                .filter(each -> !SqliteFile.fold(each).startsWith("sqlite_"));
    }
}
