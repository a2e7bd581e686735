package dev.offprint.sqlite.subscriber;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.SnapshotSettings;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Reshaping;
import dev.offprint.core.engine.RowSink;
import dev.offprint.core.engine.Share;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Index;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.Tokens;
import dev.offprint.jdbc.write.Blueprint;
import dev.offprint.jdbc.write.Revision;
import dev.offprint.jdbc.write.TableText;
import dev.offprint.sqlite.Affinity;
import dev.offprint.sqlite.SqliteFile;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates and fills tables in a SQLite file. */
final class SqliteDestinations implements Destinations {
    /** About as many rows are copied in the time that an entry of the catalog is parsed. */
    private static final int ROWS_PER_ENTRY = 8;

    /** And as many bytes. A copy also takes its room twice. */
    private static final int BYTES_PER_ENTRY = 4096;

    private final SqliteSession session;

    SqliteDestinations(SqliteSession session) {
        this.session = session;
    }

    static String staging(Copy copy) {
        return "offprint_" + copy.stagingName();
    }

    @Override
    public Name nameFor(Name table) {
        return Name.of(Definitions.name(table));
    }

    @Override
    public Name normalize(Name destination) {
        return Name.of(SqliteFile.fold(destination.name()));
    }

    @Override
    public State state(Name destination) {
        Entries entries = session.entries();
        if (!entries.isTaken(destination.name())) {
            return State.ABSENT;
        }
        return entries.isTable(destination.name())
                        && session.sql().exists("select 1 from " + Sql.quote(destination.name()) + " limit 1")
                ? State.HOLDS_ROWS
                : State.EMPTY;
    }

    @Override
    public boolean holds(Name destination, Share share) {
        session.flush();
        Sql sql = session.sql();
        return sql.exists("select 1 from " + Sql.quote(destination.name()) + " where "
                + FilterFunction.condition(sql, share) + " limit 1");
    }

    @Override
    public List<Finding> check(Copy copy) {
        Table article = copy.table();
        String where = "%s on server \"%s\"".formatted(copy.destination(), session.server());
        List<Finding> findings = new ArrayList<>();
        if (Stream.of("sqlite_", "offprint_")
                .anyMatch(normalize(copy.destination()).name()::startsWith)) {
            findings.add(Finding.problem(
                    "the name " + where + " is reserved", "leave table " + article.name() + " out of the publication"));
        }
        Map<String, String> seen = new HashMap<>();
        for (Field field : article.fields()) {
            String rival = seen.put(SqliteFile.fold(field.name()), field.name());
            if (rival != null) {
                findings.add(Finding.problem(
                        "columns %s and %s would be one in table %s, which ignores letter case"
                                .formatted(rival, field.name(), where),
                        "rename one, or leave the table out"));
            }
        }
        ExistingTable existing =
                ExistingTable.read(session, copy.destination().name()).orElse(null);
        if (existing == null && session.entries().isTaken(copy.destination().name())) {
            findings.add(Finding.problem(where + " isn't a table", "drop or rename it"));
        } else if (existing != null && !copy.placement().followsArticle()) {
            findings.addAll(existing.check(session.server(), article));
        } else {
            article.columns().stream()
                    .filter(Column::isGenerated)
                    .forEach(column -> findings.add(Finding.warning(
                            "table %s arrives without its generated column %s, which SQLite can't compute"
                                    .formatted(where, column.name()),
                            null)));
            article.indexes().stream()
                    .filter(index -> !Definitions.canBuild(article, index))
                    .forEach(index -> findings.add(Finding.warning(
                            "table %s arrives without its index %s, which has no like in SQLite"
                                    .formatted(where, index.name()),
                            null)));
        }
        return findings;
    }

    @Override
    public Map<String, String> declarations(Copy copy) {
        Optional<ExistingTable> existing =
                ExistingTable.read(session, copy.destination().name()).filter(table -> !copy.awaitsTable());
        Map<String, String> declarations = new HashMap<>();
        for (Column column : Blueprint.stored(copy.table())) {
            String declaration = existing.map(table -> table.attributes().get(SqliteFile.fold(column.name())))
                    .map(ExistingTable.Attribute::declaration)
                    .orElseGet(() -> Affinity.declare(copy.table(), column));
            declarations.put(column.name(), declaration.isEmpty() ? "no declared type" : declaration);
        }
        return declarations;
    }

    @Override
    public int parallelism() {
        return 1;
    }

    @Override
    public void prepare(List<Copy> copies) {
        // SQLite has neither schemas nor types to create.
    }

    @Override
    public void createStaging(Copy copy) {
        session.write()
                .execute(Definitions.table(
                        staging(copy),
                        copy.table(),
                        copy.placement().followsArticle()
                                ? null
                                : ExistingTable.of(session, copy.in(Copy.State.LIVE))));
    }

    /** In process, a prepared statement is the bulk loader. */
    @Override
    public RowSink load(Copy copy, Encoding encoding, SnapshotSettings settings) {
        SqliteWriter writer = new SqliteWriter(session, ExistingTable.of(session, copy), copy.table(), encoding);
        return new RowSink() {
            @Override
            public void add(Row row) {
                writer.insert(row);
            }

            @Override
            public void finish() {
                session.flush();
            }
        };
    }

    @Override
    public void finishStaging(Copy copy) {
        Table article = copy.table();
        boolean keyed = copy.placement().followsArticle()
                && Definitions.primaryKey(article).map(Index::columns).equals(Optional.of(article.key()));
        if (!article.key().isEmpty() && !keyed) {
            session.write()
                    .execute("create index " + keyIndex(copy) + " on " + Sql.quote(staging(copy)) + " ("
                            + Sql.quoteAll(article.key()) + ")");
        }
    }

    @Override
    public void lock() {
        session.write();
    }

    @Override
    public void guard(Copy copy, Share share) {
        new Protection(session).add(copy, share);
    }

    @Override
    public void unguard(Copy copy) {
        new Protection(session).remove(copy);
    }

    private static String keyIndex(Copy copy) {
        return Sql.quote(staging(copy) + "_key");
    }

    @Override
    public void reveal(Copy copy, @Nullable Cut previous) {
        session.write().execute("drop index if exists " + keyIndex(copy));
        if (copy.placement().followsArticle()) {
            replace(copy, previous);
        } else {
            fill(copy);
        }
    }

    private void replace(Copy copy, @Nullable Cut previous) {
        Sql sql = session.write();
        String destination = Sql.quote(copy.destination().name());
        List<String> additions = copy.placement() == Copy.Placement.RESHAPE
                ? takeDown(copy, requireNonNull(previous).table())
                : List.of();
        boolean small = isSmall(copy);
        if (small) {
            sql.execute(Definitions.table(copy.destination().name(), copy.table(), null));
            sql.execute("insert into " + destination + " select * from " + Sql.quote(staging(copy)));
            discard(copy);
        } else {
            sql.execute("alter table " + Sql.quote(staging(copy)) + " rename to " + destination);
        }
        Definitions.indexes(copy, name -> Definitions.isFree(sql, name)).forEach(sql::execute);
        additions.forEach(sql::execute);
        if (small && SqliteFile.hasTable(sql, "sqlite_stat1")) {
            // The planner needs only to know that it is small. The manual of ANALYZE allows this.
            sql.update(
                    "insert into sqlite_stat1 select ?, null, count(*) from " + destination + " having count(*) > 0",
                    copy.destination().name());
        } else {
            sql.execute("analyze " + destination);
        }
    }

    private void fill(Copy copy) {
        Sql sql = session.write();
        String destination = Sql.quote(copy.destination().name());
        ExistingTable existing = ExistingTable.of(session, copy.in(Copy.State.LIVE));
        String columns = Sql.quoteAll(copy.table().fieldNames().stream()
                .filter(name -> !existing.attribute(name).generated())
                .toList());
        long staged = sql.number("select count(*) from " + Sql.quote(staging(copy)));
        if (sql.update("insert into " + destination + " (" + columns + ") select " + columns + " from "
                        + Sql.quote(staging(copy)))
                != staged) {
            throw ReplicationException.stop("a trigger or conflict clause at the subscriber left rows out");
        }
        discard(copy);
        sql.execute("analyze " + destination);
    }

    /**
     * SQLite reads its whole catalog to rename a table, and all its statistics to analyze one. A small table among many is
     * quicker to copy and to count.
     */
    private boolean isSmall(Copy copy) {
        Sql sql = session.write();
        // Counting the entries would read them all.
        long entries = sql.number("select max(rowid) from sqlite_schema");
        String table = Sql.quote(staging(copy));
        if (sql.exists("select 1 from " + table + " limit 1 offset ?", ROWS_PER_ENTRY * entries)) {
            return false;
        }
        String sizes = copy.table().fieldNames().stream()
                .map(column -> "total(octet_length(" + Sql.quote(column) + "))")
                .collect(joining(", "));
        return sql.list("select " + sizes + " from " + table, SqliteDestinations::sum)
                        .get(0)
                <= BYTES_PER_ENTRY * entries;
    }

    /** Here, since SQLite refuses an expression with a thousand terms. */
    private static long sum(ResultSet row) throws SQLException {
        long sum = 0;
        for (int column = row.getMetaData().getColumnCount(); column > 0; column--) {
            sum += row.getLong(column);
        }
        return sum;
    }

    /** Drops a table of an older description, and returns the statements of the indexes and triggers that users added. */
    private List<String> takeDown(Copy copy, Table previous) {
        Sql sql = session.write();
        Set<String> ours = previous.indexes().stream()
                .flatMap(index -> Definitions.indexNames(copy, index))
                .collect(toSet());
        List<String> additions = TableAlterer.Attachment.of(
                        sql, copy.destination().name())
                .stream()
                .filter(each -> !ours.contains(each.name()) && !each.captures())
                .filter(each -> each.type().equals("trigger")
                        || previous.fieldNames().stream()
                                .noneMatch(column ->
                                        copy.table().columnInAnyCase(column).isEmpty()
                                                && TableText.mentions(each.sql(), column, Tokens.Syntax.BRACKETS)))
                .map(TableAlterer.Attachment::sql)
                .toList();
        drop(List.of(copy.destination()));
        return additions;
    }

    @Override
    public Optional<Reshaping.Plan> reshape(Reshaping reshaping) {
        session.flush();
        Copy copy = reshaping.before();
        return ExistingTable.read(session, copy.destination().name())
                .flatMap(table -> Revision.of(
                                reshaping,
                                table.attributes().values().stream()
                                        .map(ExistingTable.Attribute::name)
                                        .toList(),
                                SqliteFile::fold,
                                false)
                        .filter(revision -> check(revision.asSnapshot(reshaping.after())).stream()
                                .noneMatch(Finding::isProblem))
                        .flatMap(revision -> reshaping
                                .newName()
                                .map(to -> renaming(table, to))
                                .or(() -> new TableAlterer(session.sql(), copy, table, revision)
                                        .plan()
                                        .map(statements -> new Reshaping.Plan(
                                                statements,
                                                false,
                                                () -> statements.forEach(session.write()::execute))))));
    }

    /** Here the views and triggers that name the table are to follow it. */
    private Reshaping.Plan renaming(ExistingTable table, Name to) {
        String statement = "ALTER TABLE " + Sql.quote(table.name()) + " RENAME TO " + Sql.quote(to.name());
        return new Reshaping.Plan(List.of(statement), false, () -> {
            Sql sql = session.write();
            sql.execute("pragma legacy_alter_table = off");
            try {
                sql.execute(statement);
            } finally {
                sql.execute("pragma legacy_alter_table = on");
            }
        });
    }

    @Override
    public void drop(List<Name> destinations) {
        destinations.forEach(
                destination -> session.write().execute("drop table if exists " + Sql.quote(destination.name())));
    }

    @Override
    public void discard(Copy copy) {
        drop(List.of(Name.of(staging(copy))));
    }
}
