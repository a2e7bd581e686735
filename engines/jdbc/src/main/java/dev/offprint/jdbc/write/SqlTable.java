package dev.offprint.jdbc.write;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.model.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table at the subscriber, as far as writing to it goes.
 *
 * @param sql its name, quoted
 * @param watched whether a trigger or a foreign key acts on Offprint's writes
 * @param obstacle why it can't take replicated rows, if it can't
 */
public record SqlTable(
        String sql,
        List<SqlColumn> columns,
        boolean watched,
        @Nullable String obstacle) {
    public static final String NOT_A_TABLE = "isn't a table";

    /** The column of this name or, if there is none, the one that has it in another letter case. */
    public Optional<SqlColumn> find(String name) {
        return columns.stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .or(() -> columns.stream()
                        .filter(column -> column.name().equalsIgnoreCase(name))
                        .findFirst());
    }

    public SqlColumn column(String name) {
        return find(name)
                .orElseThrow(() ->
                        ReplicationException.stop("table " + sql + " at the subscriber lacks the column " + name));
    }

    /** The columns whose values don't come from the article. */
    public List<SqlColumn> ownColumns(Table article) {
        Set<SqlColumn> published = article.fieldNames().stream()
                .flatMap(name -> find(name).stream())
                .collect(toSet());
        return columns.stream()
                .filter(column -> column.filling() != SqlColumn.Filling.GENERATED && !published.contains(column))
                .toList();
    }

    /** A generated column is left to compute its own value only where the publisher is of the same engine. */
    List<Finding> check(Server server, Table article, boolean likeEngine) {
        String table = "table %s on server \"%s\"".formatted(sql, server);
        String replace = ", or set `existing: drop` to have the table made anew";
        if (obstacle != null) {
            return List.of(Finding.problem(
                    table + " " + obstacle, obstacle.equals(NOT_A_TABLE) ? "drop or rename it" : "alter it" + replace));
        }
        List<Finding> findings = new ArrayList<>();
        for (String name : article.fieldNames()) {
            SqlColumn column = find(name).orElse(null);
            if (column == null) {
                findings.add(Finding.problem(table + " lacks the column " + name, "add it" + replace));
            } else if (column.filling() == SqlColumn.Filling.GENERATED
                    && (!likeEngine || article.key().contains(name))) {
                findings.add(Finding.problem(
                        "column %s of %s is generated there".formatted(name, table),
                        "make it an ordinary column" + replace));
            }
        }
        ownColumns(article).stream()
                .filter(column -> column.filling() == SqlColumn.Filling.REQUIRED)
                .forEach(column -> findings.add(Finding.problem(
                        "column %s of %s needs a value, and the publisher has no such column"
                                .formatted(column.name(), table),
                        "give it a default" + replace)));
        return findings;
    }
}
