package dev.offprint.postgres.subscriber;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Index;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.write.Blueprint;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds an article's table and indexes, and alters a table that was built from an older description. */
final class TableBuilder {
    private static final Logger LOG = LoggerFactory.getLogger(TableBuilder.class);
    static final int LONGEST_NAME = 63;

    private final Site site;
    private final Sql sql;
    private final TypeBuilder types;

    TableBuilder(Site site) {
        this.site = site;
        this.sql = site.sql();
        this.types = new TypeBuilder(site);
    }

    void create(String table, Table article) {
        try {
            sql.execute(definition(table, article));
        } catch (ReplicationException e) {
            throw Set.of("42883", "42703").contains(Sql.stateOf(e))
                    ? ReplicationException.stop(
                            e.message()
                                    + ". A generated column needs it: provide it, or leave that column out with `columns`",
                            e)
                    : e;
        }
    }

    String definition(String table, Table article) {
        return "create table " + table + " ("
                + article.columns().stream()
                        .map(column -> definition(article, column))
                        .collect(joining(", ")) + ")";
    }

    static String definition(String table, Index index, String name) {
        String own = index.definition();
        String columns = "(" + Sql.quoteAll(index.columns()) + ")";
        String constraint = "alter table " + table + " add constraint " + Sql.quote(name) + " ";
        return switch (index.role()) {
            case PRIMARY_KEY -> constraint + (own.isEmpty() ? "primary key " + columns : own);
            case UNIQUE_CONSTRAINT, EXCLUSION_CONSTRAINT -> constraint + (own.isEmpty() ? "unique " + columns : own);
            case UNIQUE ->
                "create unique index " + Sql.quote(name) + " on " + table + " " + (own.isEmpty() ? columns : own);
            case PLAIN -> "create index " + Sql.quote(name) + " on " + table + " " + (own.isEmpty() ? columns : own);
        };
    }

    String definition(Table article, Column column) {
        // From 18 on the constraint has a name, which would otherwise come from the table's name while it is aside.
        String constraint = article.name().name() + "_" + column.name() + "_not_null";
        String notNull =
                (constraint.getBytes(UTF_8).length <= LONGEST_NAME ? " constraint " + Sql.quote(constraint) : "")
                        + " not null";
        return Sql.quote(column.name()) + " " + type(column) + (column.isGenerated() ? " " + column.generation() : "")
                + (column.nullable() ? "" : notNull);
    }

    /** With its collation. */
    String type(Column column) {
        if (column.override() != null) {
            return declaration(column);
        }
        Name collation = column.collation();
        return types.declaration(column.type())
                + (collation != null && hasCollation(collation) ? " collate " + site.qualified(collation) : "");
    }

    String declaration(Column column) {
        return Blueprint.override(column, "text", "bytea").orElseGet(() -> types.declaration(column.type()));
    }

    boolean hasCollation(Name collation) {
        return sql.exists("select where to_regcollation(?) is not null", site.qualified(collation));
    }

    /** Leaves out, with a warning, an index that needs something the subscriber lacks, such as a user's function. */
    void index(String table, Table article, Index index, String name) {
        sql.execute("savepoint building");
        try {
            index.extensions().forEach(types::install);
            sql.execute(definition(table, index, name) + "; release building");
        } catch (ReplicationException e) {
            boolean lacksSomething = Stream.of("42", "3F", "0A", "58").anyMatch(Sql.stateOf(e)::startsWith);
            if (!lacksSomething || (!article.key().isEmpty() && index.columns().equals(article.key()))) {
                throw e;
            }
            sql.execute("rollback to building; release building");
            LOG.warn(
                    "table {} arrives without its index {}: {}. To have it, provide that and create the index there",
                    article.name(),
                    index.name(),
                    e.message());
        }
    }

    /** Alters an empty table from one description to another, so that its grants and the users' own indexes stay. */
    void reshape(Copy copy, Cut from) {
        Name destination = copy.destination();
        Table old = Imports.table(from.table(), destination);
        Table now = Imports.table(copy);
        String table = site.qualified(destination);
        Map<String, Destination.Attribute> attributes =
                Destination.read(site, destination).orElseThrow().attributes();
        Set<String> present = new HashSet<>(attributes.keySet());
        Indexes before = new Indexes(site, copy);
        old.indexes().stream()
                .filter(index -> !now.indexes().contains(index))
                .forEach(index -> before.drop(index).ifPresent(sql::execute));
        Map<String, Column> kept =
                dropAndRename(table, from.arrivingAs(old), copy.cut().arrivingAs(now), present);
        List<Column> stored = Blueprint.stored(now).stream()
                .filter(column -> present.contains(column.name()))
                .toList();
        List<Column> retyped = stored.stream()
                .filter(column -> {
                    Column was = kept.get(column.name());
                    return was == null
                            || !type(was).equals(type(column))
                            || Optional.ofNullable(attributes.get(was.name()))
                                    .filter(found ->
                                            Retirement.isRetired(found.type().type()))
                                    .isPresent();
                })
                .toList();
        if (!retyped.isEmpty()) {
            new Dependents(site, destination, retyped.stream().map(Column::name).toList())
                    .around(retyped.stream()
                            .map(column ->
                                    "alter " + Sql.quote(column.name()) + " type " + type(column) + " using null")
                            .collect(joining(", ", "alter table " + table + " ", "")))
                    .forEach(action -> action.work().run());
        }
        Indexes after = new Indexes(site, copy);
        stored.stream()
                .filter(column -> !after.isInKey(column.name()))
                .forEach(column -> sql.execute("alter table " + table + " alter " + Sql.quote(column.name())
                        + (column.nullable() ? " drop" : " set") + " not null"));
        // In one statement, since a generated column may read a later one.
        String additions = now.columns().stream()
                .filter(column -> !present.contains(column.name()))
                .map(column -> "add " + definition(now, column))
                .collect(joining(", "));
        if (!additions.isEmpty()) {
            sql.execute("alter table " + table + " " + additions);
        }
        now.indexes()
                .forEach(wanted -> after.missing(wanted).ifPresent(index -> index(table, now, index, index.name())));
        Retirement.sweep(sql);
    }

    /** Returns the old columns that stay, by their new names. A column renamed in place keeps the columns' order. */
    private Map<String, Column> dropAndRename(String table, Cut from, Cut to, Set<String> present) {
        Table old = from.table();
        Table now = to.table();
        Map<String, Column> kept = new HashMap<>();
        for (int i = old.columns().size() - 1; i >= 0; i--) {
            Column column = old.columns().get(i);
            Column same = now.column(column.name()).orElse(null);
            Column inPlace =
                    old.columns().size() == now.columns().size() ? now.columns().get(i) : column;
            if (same != null && Objects.equals(same.generation(), column.generation())) {
                kept.put(column.name(), column);
            } else if (present.remove(column.name())) {
                // Grants and views follow a rename, so another column of the publisher's must not pass for one.
                // The source of a pending cut is the new description already.
                if (to.source().column(column.name()).isEmpty()
                        && !inPlace.name().equals(column.name())
                        && old.column(inPlace.name()).isEmpty()
                        && (from.drift().pending()
                                || from.source().column(inPlace.name()).isEmpty())
                        && inPlace.type().equals(column.type())
                        && !column.isGenerated()
                        && !inPlace.isGenerated()
                        && present.add(inPlace.name())) {
                    sql.execute("alter table " + table + " rename " + Sql.quote(column.name()) + " to "
                            + Sql.quote(inPlace.name()));
                    kept.put(inPlace.name(), column);
                } else {
                    sql.execute("alter table " + table + " drop " + Sql.quote(column.name()));
                }
            }
        }
        return kept;
    }
}
