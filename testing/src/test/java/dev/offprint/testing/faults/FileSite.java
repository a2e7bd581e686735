package dev.offprint.testing.faults;

import dev.offprint.testing.Db;
import java.util.Map;

/** A database in a file, which Offprint opens itself. */
abstract class FileSite<D extends Db> implements Site.Database {
    final D db;

    FileSite(D db) {
        this.db = db;
    }

    @Override
    public Map<String, Object> server() {
        return Map.of("url", db.url());
    }

    @Override
    public Db db() {
        return db;
    }

    @Override
    public void close() {
        db.close();
    }
}
