package dev.offprint.testing.conformance;

import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.SqliteDb;

class PostgresToSqliteConformanceTest extends Conformance {
    PostgresToSqliteConformanceTest() {
        super(PostgresDb::publisher, SqliteDb::new);
    }
}
