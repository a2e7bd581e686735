package dev.offprint.postgres.publisher;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Sql;
import java.util.List;
import java.util.stream.Stream;

/**
 * One transaction of a publisher's set-up or tear-down.
 *
 * @param owned the table that only its owner may do this to; 0 if there is none
 */
record Step(String purpose, List<String> statements, long owned) {
    Step(String purpose, String... statements) {
        this(purpose, List.of(statements), 0);
    }

    void run(Sql sql) {
        try {
            // The driver sends them together, so they commit together.
            sql.execute("BEGIN; " + String.join("; ", statements) + "; COMMIT");
        } catch (ReplicationException e) {
            if (e.kind() != ReplicationException.Kind.UNREACHABLE) {
                sql.execute("ROLLBACK");
            }
            throw e.during("trying to " + purpose);
        }
    }

    /** As a DBA would type it. */
    String script() {
        List<String> lines = statements.size() == 1
                ? statements
                : Stream.of(List.of("BEGIN"), statements, List.of("COMMIT"))
                        .flatMap(List::stream)
                        .toList();
        return lines.stream().map(line -> line + ";").collect(joining("\n"));
    }
}
