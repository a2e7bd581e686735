package dev.offprint.testing.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.article.Selection;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Definition;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Share;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Quoting;
import dev.offprint.service.config.ConfigurationFile;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the evaluator, and the SQL that subscribers get of a filter, against the publisher's own answer. */
class FilterTest extends Scenario<PostgresDb, PostgresDb> {
    private static final Map<String, List<String>> VALUES = new TreeMap<>(Map.ofEntries(
            Map.entry("small int2", List.of("0", "1", "-1", "2", "32767")),
            Map.entry("whole int", List.of("0", "2", "-3", "7", "1000", "-2147483648")),
            Map.entry("big int8", List.of("1", "-7", "3000000000", "9007199254740993")),
            Map.entry(
                    "exact numeric",
                    List.of(
                            "0",
                            "0.1",
                            "1.500",
                            "1",
                            "-2",
                            "12345678.90123456789012345",
                            "0.00001",
                            "NaN",
                            "Infinity")),
            Map.entry("single float4", List.of("0.1", "1.5", "-0", "1000", "NaN")),
            Map.entry("wide float8", List.of("0.1", "0", "2", "-1e300", "Infinity", "NaN")),
            Map.entry(
                    "word text collate \"%s\"",
                    List.of("a", "A", "ab ", "", " é😀", "Éß", "a%b", "x_", "\uff5e", "a\nb")),
            Map.entry("varying varchar(5) collate \"%s\"", List.of("a", "ab ", "ab", "é😀", "straß")),
            Map.entry("fixed char(3) collate \"%s\"", List.of("a", "ab", "", "é😀")),
            Map.entry("flag bool", List.of("t", "f")),
            Map.entry("day date", List.of("2024-02-29", "2024-03-01", "1999-12-31", "infinity")),
            Map.entry(
                    "wall timestamp",
                    List.of("2024-02-29", "2024-02-29 12:00:00.5", "2024-02-29 12:00", "-infinity", "infinity")),
            Map.entry(
                    "moment timestamptz",
                    List.of("2024-02-29 06:30+00", "2024-02-29 12:00+00", "2024-02-29 06:29:59.999999+00")),
            Map.entry("clock time", List.of("12:00", "12:00:00.000001", "09:00", "24:00")),
            Map.entry("mood mood", List.of("sad", "fine", "elated")),
            Map.entry(
                    "token uuid",
                    List.of(
                            "80000000-0000-0000-0000-00000000000a",
                            "70000000-0000-0000-0000-000000000000",
                            "f0000000-0000-0000-0000-000000000000")),
            Map.entry("bytes bytea", List.of("\\x00"))));

    private static final int ROWS = 60;

    FilterTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
    }

    private void createTable(String collation) {
        Random random = new Random(1);
        publisher.run(
                "create type mood as enum ('sad', 'fine', 'elated')",
                "create table t (id int primary key, "
                        + String.join(", ", VALUES.keySet()).replace("%s", collation) + ")",
                IntStream.range(0, ROWS)
                        .mapToObj(id -> VALUES.values().stream()
                                .map(values -> random.nextInt(8) == 0
                                        ? "null"
                                        : Quoting.literal(values.get(random.nextInt(values.size()))))
                                .collect(joining(", ", "(" + id + ", ", ")")))
                        .collect(joining(", ", "insert into t values ", "")),
                "create function answer(predicate text, wanted int) returns text language plpgsql as $$ declare passes bool;"
                        + " begin execute 'select (' || predicate || ') from t where id = ' || wanted into passes; return coalesce(passes, false);"
                        + " exception when data_exception then return 'fails'; end $$");
    }

    @ParameterizedTest
    @CsvSource({"C, 1", "C.utf8, 2", "und-x-icu, 3"})
    void theEvaluatorAgreesWithThePublisherOrRefuses(String collation, long seed) {
        createTable(collation);
        Server server = new Server("pub", publisher.url(), null, Path.of(""));
        Predicates predicates = new Predicates(seed);
        int compared = 0;
        try (Lifetime lifetime = new Lifetime();
                Publisher source = Engines.publisher(server, lifetime);
                Snapshot snapshot = source.detachedSnapshot(List.of(Name.of("t")), lifetime);
                Sql sql = publisher.connect()) {
            Table table = snapshot.tables().get(0);
            Layout layout = new Layout(table.name(), snapshot.encoding(table), table.fields(), List.of());
            List<Row> rows = new ArrayList<>();
            snapshot.read(table, rows::add, lifetime);
            for (int i = 0; i < 500; i++) {
                String predicate = predicates.predicate(1 + i % 3);
                List<Finding> refusals = new ArrayList<>();
                Cut cut = Cut.of(
                        table,
                        new Definition(null, predicate, true, false, Definition.Blanks.KEEP, Map.of()),
                        table.name(),
                        refusals);
                if (refusals.isEmpty()) {
                    Selection selection = new Selection(layout, cut);
                    List<String> answers = sql.strings("select answer(?, id) from t order by id", predicate);
                    for (int id = 0; id < ROWS; id++) {
                        // Where the publisher fails, the order in which it evaluates decides, and nothing is promised.
                        if (!answers.get(id).equals("fails")) {
                            assertThat(answer(selection, rows.get(id), answers.get(id)))
                                    .as("%s, for row %d", predicate, id)
                                    .isEqualTo(answers.get(id));
                        }
                    }
                    compared++;
                }
            }
        }
        assertThat(compared).isGreaterThan(collation.startsWith("C") ? 470 : 350);
    }

    private static String answer(Selection selection, Row row, String expected) {
        try {
            return Boolean.toString(selection.select(row) != null);
        } catch (ReplicationException e) {
            // The publisher may drop a part that can't matter before it evaluates anything. A stop is never a wrong
            // row.
            assertThat(e).hasMessageFindingMatch("division by zero|out of its type's range");
            return expected;
        }
    }

    @Test
    void subscribersDeleteAndProtectExactlyTheFiltersRows() {
        createTable("C.utf8");
        SqliteDb lite = own(new SqliteDb());
        rig.also("lite", lite).sync();
        Configuration configuration = ConfigurationFile.read(rig.file());
        Predicates predicates = new Predicates(4);
        int protectable = 0;
        try (Lifetime lifetime = new Lifetime();
                Sql sql = publisher.connect();
                Subscriber postgres = connect(configuration, "s", lifetime);
                Subscriber sqlite = connect(configuration, "lite", lifetime)) {
            for (int i = 0; i < 150; i++) {
                String predicate = predicates.predicate(1 + i % 2);
                Copy copy = postgres.ledger().copies().get(0);
                List<Finding> refusals = new ArrayList<>();
                Cut cut = Cut.of(
                        copy.table(),
                        new Definition(null, predicate, true, false, Definition.Blanks.KEEP, Map.of()),
                        Name.of("t"),
                        refusals);
                if (!refusals.isEmpty() || sql.exists("select from t where answer(?, id) = 'fails'", predicate)) {
                    continue;
                }
                Share share = new Share(cut.filter().orElseThrow());
                String kept = sql.string(
                        "select coalesce(string_agg(id::text, ',' order by id), '-1') from t where answer(?, id) = 'false'",
                        predicate);
                assertKeeps(postgres, session -> session.clear(copy, share), kept, predicate);
                Copy liteCopy = sqlite.ledger().copies().get(0);
                assertKeeps(sqlite, session -> session.clear(liteCopy, share), kept, predicate);
                Copy replacing = new Copy(
                        liteCopy.agent(),
                        "lite",
                        cut,
                        liteCopy.destination(),
                        liteCopy.position(),
                        Copy.State.EXPORTED,
                        Copy.Placement.REPLACE,
                        true,
                        true,
                        false,
                        false);
                try {
                    String script = sqlite.scripts().schema(List.of(replacing), any -> Optional.of(share));
                    protectable++;
                    assertKeeps(sqlite, session -> session.run(script), kept, script);
                } catch (ReplicationException e) {
                    assertThat(e).hasMessageContaining("SQLite can't evaluate");
                }
            }
        }
        assertThat(protectable).isGreaterThan(40);
    }

    private static Subscriber connect(Configuration configuration, String subscription, Lifetime lifetime) {
        Server server = configuration.subscription(subscription).server();
        return Engines.subscriber(server, lifetime);
    }

    /** A constraint fails the transaction unless exactly these rows are left, and then all is rolled back. */
    private static void assertKeeps(Subscriber session, Consumer<Subscriber> deleting, String ids, String what) {
        assertThatCode(() -> {
                    deleting.accept(session);
                    session.run(
                            "create table outcome (wrong int check (wrong = 0)); insert into outcome select (select count(*) from t where id not in (%1$s)) + abs((select count(*) from t) - %2$d)"
                                    .formatted(ids, ids.equals("-1") ? 0 : ids.split(",", -1).length));
                })
                .as(what)
                .doesNotThrowAnyException();
        session.rollback();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            word < 'm'                   | orders that text by a language
            moment > '2024-01-01'        | give its offset
            moment > now()               | no function now
            day = '01/02/2024'           | isn't a value of type date
            mood = 'glum'                | no label
            whole = 'x'                  | isn't a value
            word = 1                     | is needed
            word = "west"                | text goes in single quotes
            id in (select 1)             | can't evaluate
            id = 1; drop table t         | isn't a SQL predicate
            word ~ 'a'                   | can't evaluate
            whole                        | is needed""")
    void whatMightBeAnsweredDifferentlyIsRefused(String predicate, String reason) {
        createTable("und-x-icu");
        Rig.Result check =
                rig.articles(Map.of("table", "t", "where", predicate)).offprint("check");
        assertThat(check.code()).isEqualTo(1);
        assertThat(check.out()).contains("the filter of table t", reason);
    }
}
