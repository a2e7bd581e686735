package dev.offprint.sqlite.subscriber;

import static dev.offprint.sqlite.SqliteFile.fold;

import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import java.util.HashSet;
import java.util.Set;

/**
 * What one version of a file's catalog says of its names, in any letter case. The catalog has no index, so asking it about
 * each table would take the square of their number.
 */
final class Entries {
    private record Entry(String type, String name, String table) {}

    private final long version;
    private final Set<String> taken = new HashSet<>();
    private final Set<String> tables = new HashSet<>();
    private final Set<String> watched = new HashSet<>();

    Entries(Sql sql) {
        // First, so that a change in between makes this look old, and not current.
        version = SqliteFile.schemaVersion(sql);
        for (Entry entry : sql.list(
                "select type, name, tbl_name from sqlite_schema where type <> 'trigger' or name not glob 'offprint_*'",
                row -> new Entry(row.getString(1), fold(row.getString(2)), fold(row.getString(3))))) {
            if (entry.type().equals("trigger")) {
                watched.add(entry.table());
            } else {
                taken.add(entry.name());
            }
            if (entry.type().equals("table")) {
                tables.add(entry.name());
            }
        }
    }

    /** Unless there has been a rollback, after which a version's number is given again. */
    boolean isCurrent(Sql sql) {
        return version == SqliteFile.schemaVersion(sql);
    }

    /** By a table, a view or an index. */
    boolean isTaken(String name) {
        return taken.contains(fold(name));
    }

    boolean isTable(String name) {
        return tables.contains(fold(name));
    }

    /** Whether a table has a trigger of its user's, which SQLite can't keep quiet. */
    boolean isWatched(String table) {
        return watched.contains(fold(table));
    }
}
