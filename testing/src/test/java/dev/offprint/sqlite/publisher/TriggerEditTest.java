package dev.offprint.sqlite.publisher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.model.Name;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import dev.offprint.testing.SqliteDb;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Editing the catalog does what SQLite's own statements do, or nothing. */
class TriggerEditTest {
    private static final String CATALOG = "select rowid, *, typeof(rootpage), typeof(sql) from sqlite_schema";
    private static final LogTable LOG = new LogTable("offprint_0_");
    private static final List<String> TABLES = Stream.concat(
                    Stream.of("it's \"so\"; --", "MiXed", "É", "é", "表 🌍", "new", "a\nb"),
                    IntStream.range(0, 25).mapToObj(i -> "t" + i))
            .toList();

    private final SqliteDb db = new SqliteDb();

    @AfterEach
    void delete() {
        db.close();
    }

    /** Creates the tables, and returns their triggers. */
    private static List<TriggerEdit.Trigger> prepare(Sql sql) {
        TABLES.forEach(
                table -> sql.execute("create table " + Sql.quote(table) + " (id int primary key, \"Ü'\" unique)"));
        sql.execute("create trigger own after insert on mixed begin select 1; end");
        LOG.widening(sql, 2).forEach(sql::execute);
        List<TriggerEdit.Trigger> made = new ArrayList<>();
        Schema.read(sql, TABLES.stream().map(Name::of).toList())
                .forEach(schema -> made.addAll(new Triggers(LOG, schema).all()));
        return made;
    }

    private static void commit(Sql sql, TriggerEdit edit) {
        sql.execute("begin immediate");
        edit.apply(sql);
        sql.execute("commit");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16be"})
    void theRowsAreThoseOfCreateTriggerAndDroppingLeavesNone(String encoding) {
        try (SqliteDb model = new SqliteDb();
                Sql plain = model.connect();
                Sql sql = db.connect()) {
            Stream.of(plain, sql).forEach(each -> each.execute("pragma encoding = '" + encoding + "'"));
            new TriggerEdit(Set.of(), prepare(plain)).statements().forEach(plain::execute);
            List<TriggerEdit.Trigger> made = prepare(sql);
            List<String> before = db.rows(CATALOG);
            long version = SqliteFile.schemaVersion(sql);

            commit(sql, new TriggerEdit(Set.of(), made));
            assertThat(SqliteFile.schemaVersion(sql)).isEqualTo(version + 1);
            assertThat(db.rows(CATALOG)).isEqualTo(model.rows(CATALOG));
            assertThat(db.rows("pragma integrity_check")).containsExactly("ok");
            assertThat(sql.number("pragma writable_schema")).isZero();

            commit(sql, new TriggerEdit(names(made), made));
            assertThat(db.rows(CATALOG)).isEqualTo(model.rows(CATALOG));

            commit(sql, new TriggerEdit(names(made), List.of()));
            assertThat(db.rows(CATALOG)).isEqualTo(before);
            assertThat(db.rows("pragma integrity_check")).containsExactly("ok");
        }
    }

    private static Set<String> names(List<TriggerEdit.Trigger> triggers) {
        return triggers.stream().map(TriggerEdit.Trigger::name).collect(Collectors.toSet());
    }

    @Test
    void aStatementThatWasPreparedBeforeFollows() throws SQLException {
        try (Sql sql = db.connect();
                Sql user = db.connect()) {
            List<TriggerEdit.Trigger> made = prepare(sql);
            try (PreparedStatement insert =
                    user.connection().prepareStatement("insert into É values (random(), null)")) {
                insert.executeUpdate();
                commit(sql, new TriggerEdit(Set.of(), made));
                insert.executeUpdate();
                sql.execute("insert into é values (1, 1)");
                assertThat(LOG.end(sql)).isEqualTo(2);
                commit(sql, new TriggerEdit(names(made), List.of()));
                insert.executeUpdate();
                assertThat(LOG.end(sql)).isEqualTo(2);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        x   | t0   | CREATE TRIGGER x after insert on t0 begin select from; end   | syntax error
        x   | gone | CREATE TRIGGER x after insert on gone begin select 1; end    | no such table
        OWN | t0   | CREATE TRIGGER OWN after insert on t0 begin select 1; end    | already exists
        x   | t1   | CREATE TRIGGER x after insert on t0 begin select 1; end      | malformed""")
    void aWrongTriggerFailsBeforeItCanCommit(String name, String table, String statement, String cause) {
        List<String> before;
        try (Sql sql = db.connect()) {
            List<TriggerEdit.Trigger> made = prepare(sql);
            made.add(new TriggerEdit.Trigger(name, table, statement));
            before = db.rows(CATALOG);
            assertThatThrownBy(() -> commit(sql, new TriggerEdit(Set.of(), made)))
                    .hasMessageContaining(cause);
        }
        assertThat(db.rows(CATALOG)).isEqualTo(before);
    }
}
