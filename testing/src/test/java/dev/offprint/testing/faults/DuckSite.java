package dev.offprint.testing.faults;

import dev.offprint.jdbc.Sql;
import dev.offprint.testing.DuckDb;
import java.nio.file.Path;

/** A DuckDB file, which is restored while nobody has it open. */
final class DuckSite extends FileSite<DuckDb> {
    DuckSite() {
        super(new DuckDb());
    }

    @Override
    public Runnable backup() {
        Path backup = db.file().resolveSibling("backup");
        try (Sql sql = db.connect()) {
            sql.execute("checkpoint");
            // In another process, since closing a file drops this one's lock on it.
            Shell.run("cp", db.file(), backup);
        }
        return () -> {
            Shell.run("rm", "-f", db.file() + ".wal");
            Shell.run("mv", backup, db.file());
        };
    }
}
