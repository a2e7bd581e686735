package dev.offprint.testing.conformance;

import dev.offprint.testing.DuckDb;
import dev.offprint.testing.SqliteDb;

class SqliteToDuckDbConformanceTest extends Conformance {
    SqliteToDuckDbConformanceTest() {
        super(SqliteDb::publisher, DuckDb::new);
    }
}
