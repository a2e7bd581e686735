package dev.offprint.sqlite.publisher;

import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import java.sql.PreparedStatement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Triggers to drop, and then triggers to make, in the order of their age.
 *
 * <p>SQLite reads its whole catalog for each CREATE or DROP TRIGGER, so many would take the square of their number. But a
 * trigger is only a row of that catalog, which the manual of ALTER TABLE tells how to edit in a transaction. A wrong row
 * would leave the file unreadable, so SQLite is made to load the edited catalog before anything can commit. That is the
 * check which CREATE TRIGGER ends with, and the one that each later connection makes.
 */
record TriggerEdit(Set<String> dropped, List<Trigger> made) {
    /** Loading the catalog takes about as long as this many statements. */
    private static final int MOST_STATEMENTS = 200;

    /** Its statement is as SQLite keeps one: it starts with {@code CREATE TRIGGER} and the name, and has no last semicolon. */
    record Trigger(String name, String table, String statement) {}

    List<String> statements() {
        return Stream.concat(
                        dropped.stream().sorted().map(name -> "DROP TRIGGER " + Sql.quote(name)),
                        made.stream().map(Trigger::statement))
                .toList();
    }

    /** In a transaction that has the write lock, and that mustn't commit if this fails. */
    void apply(Sql sql) {
        if (dropped.size() + made.size() <= MOST_STATEMENTS) {
            statements().forEach(sql::execute);
            return;
        }
        // It tells the other connections to load the catalog again. It has 32 bits, and wraps.
        int version = (int) (SqliteFile.schemaVersion(sql) + 1);
        sql.execute("pragma writable_schema = on");
        try {
            deleteRows(sql);
            insertRows(sql);
            sql.execute("pragma schema_version = " + version);
        } finally {
            // It forgets what was loaded, and turns the editing off, under which a wrong row would be passed over.
            sql.execute("pragma writable_schema = reset");
        }
        sql.execute("select 1 from sqlite_schema where 0");
    }

    private void deleteRows(Sql sql) {
        sql
                .list(
                        "select name, rowid from sqlite_schema where type = 'trigger'",
                        row -> Map.entry(row.getString(1), row.getLong(2)))
                .stream()
                .filter(trigger -> dropped.contains(trigger.getKey()))
                .forEach(trigger -> sql.update("delete from sqlite_schema where rowid = ?", trigger.getValue()));
    }

    private void insertRows(Sql sql) {
        sql.call(connection -> {
            try (PreparedStatement insert = connection.prepareStatement(
                    "insert into sqlite_schema (type, name, tbl_name, rootpage, sql) values ('trigger', ?, ?, 0, ?)")) {
                for (Trigger trigger : made) {
                    insert.setString(1, trigger.name());
                    insert.setString(2, trigger.table());
                    insert.setString(3, trigger.statement());
                    insert.executeUpdate();
                }
                return true;
            }
        });
    }
}
