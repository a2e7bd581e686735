package dev.offprint.testing.conformance;

import dev.offprint.testing.PostgresDb;

class PostgresToPostgresConformanceTest extends Conformance {
    PostgresToPostgresConformanceTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
    }
}
