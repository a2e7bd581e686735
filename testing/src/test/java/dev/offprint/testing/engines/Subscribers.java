package dev.offprint.testing.engines;

import dev.offprint.testing.Db;
import dev.offprint.testing.DuckDb;
import dev.offprint.testing.JdbcDb;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.SqliteDb;

/** A fresh subscriber of each engine, by name. */
public final class Subscribers {
    private Subscribers() {}

    public static Db of(String engine) {
        return switch (engine) {
            case "postgres" -> PostgresDb.subscriber();
            case "mysql" -> MysqlDb.subscriber();
            case "sqlite" -> new SqliteDb();
            case "duckdb" -> new DuckDb();
            case "h2" -> JdbcDb.h2();
            case "derby" -> JdbcDb.derby();
            default -> JdbcDb.hsqldb();
        };
    }
}
