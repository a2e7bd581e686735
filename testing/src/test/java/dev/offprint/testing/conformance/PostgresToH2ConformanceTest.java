package dev.offprint.testing.conformance;

import dev.offprint.testing.JdbcDb;
import dev.offprint.testing.PostgresDb;

class PostgresToH2ConformanceTest extends Conformance {
    PostgresToH2ConformanceTest() {
        super(PostgresDb::publisher, JdbcDb::h2);
    }
}
