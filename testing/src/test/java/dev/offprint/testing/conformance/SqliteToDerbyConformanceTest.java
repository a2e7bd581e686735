package dev.offprint.testing.conformance;

import dev.offprint.testing.JdbcDb;
import dev.offprint.testing.SqliteDb;

class SqliteToDerbyConformanceTest extends Conformance {
    SqliteToDerbyConformanceTest() {
        super(SqliteDb::publisher, JdbcDb::derby);
    }
}
