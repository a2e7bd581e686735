package dev.offprint.mysql.publisher;

import dev.offprint.core.Json;
import dev.offprint.core.engine.Capture;
import dev.offprint.jdbc.Sql;
import dev.offprint.mysql.binlog.Point;
import java.util.Optional;

/**
 * Where the store's log ends, as its bookmark holds it. A restored server tells another history under the same places,
 * so a reading starts one transaction early where it can, and goes on only if that is the one that the store had.
 *
 * @param before the point before the last transaction; empty until there was one
 * @param stamp that transaction's {@link Groups#stamp}
 */
record Cursor(String at, String before, long stamp) {
    static Cursor of(Capture.Bookmark stored) {
        return Json.read(stored.text(), Cursor.class);
    }

    Point point() {
        return Point.parse(at);
    }

    Optional<Point> earlier(Sql sql) {
        return Optional.of(before)
                .filter(text -> !text.isEmpty())
                .map(Point::parse)
                .filter(point -> point.isKept(sql));
    }
}
