package dev.offprint.testing.faults;

import dev.offprint.testing.Rig;
import dev.offprint.testing.SqliteDb;

/** A SQLite file. */
final class SqliteSite extends FileSite<SqliteDb> implements Site.Logged {
    SqliteSite() {
        super(SqliteDb.publisher());
        db.run("pragma journal_mode = wal");
    }

    /** SQLite doesn't wait long for the file's lock. */
    @Override
    public Runnable backup() {
        Runnable restore = db.backup();
        return () -> Rig.eventually(restore::run);
    }

    @Override
    public void purge() {
        db.run("delete from "
                + db.value("select name from sqlite_schema where type = 'table' and name glob 'offprint_*_log'"));
    }
}
