package dev.offprint.testing.conformance;

import dev.offprint.testing.MysqlDb;

class MysqlToMysqlConformanceTest extends Conformance {
    MysqlToMysqlConformanceTest() {
        super(() -> MysqlDb.publisher().standard(), () -> MysqlDb.subscriber().standard());
    }
}
