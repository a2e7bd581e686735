package dev.offprint.testing.engines;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.TextRules;
import dev.offprint.jdbc.any.Product;
import dev.offprint.jdbc.any.TypeNames;
import dev.offprint.service.config.ConfigurationFile;
import dev.offprint.testing.Db;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The manual's table of types is what the engines do. {@code -Drewrite} writes it anew. */
class TypeTableTest extends Scenario<PostgresDb, PostgresDb> {
    private static final Path MANUAL = Path.of("../docs/types.md");
    private static final Pattern TABLE = Pattern.compile("(?m)(^\\| publisher \\|.*\n)(\\|.*\n)+");
    private static final List<String> SUBSCRIBERS = List.of("postgres", "mysql", "sqlite", "duckdb", "h2", "derby");

    TypeTableTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
    }

    @Test
    void theManualListsWhatEachTypeBecomes() throws IOException {
        List<Db> subscribers =
                SUBSCRIBERS.stream().map(engine -> own(Subscribers.of(engine))).toList();
        String table = """
                | publisher | type | PostgreSQL | MariaDB, MySQL | SQLite | DuckDB | H2 | Derby | SQL Server (untested) | Oracle (untested) |
                | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |
                """
                + rows(
                        "PostgreSQL",
                        publisher,
                        subscribers,
                        "boolean; smallint; integer; bigint; numeric(12,2); numeric(50,10); numeric; real; double precision; text;"
                                + " varchar(20); char(5); bytea; date; time; timestamp; timestamptz; uuid; jsonb; interval; integer[]")
                + rows(
                        "MariaDB, MySQL",
                        own(MysqlDb.publisher()),
                        subscribers,
                        "tinyint; int unsigned; bigint unsigned; bit(8); year; decimal(12,2); float; double;"
                                + " varchar(20); text; enum('a','b'); set('a','b'); binary(4); blob; geometry; date; time; datetime(6); timestamp; uuid; json")
                + rows(
                        "SQLite",
                        own(SqliteDb.publisher()),
                        subscribers,
                        "integer; real; varchar(20); blob; decimal(12,2); boolean; date; time; datetime; any");
        if (Boolean.getBoolean("rewrite")) {
            Files.writeString(
                    MANUAL, TABLE.matcher(Files.readString(MANUAL)).replaceFirst(Matcher.quoteReplacement(table)));
        }
        assertThat(TABLE.matcher(Files.readString(MANUAL)).results().map(found -> found.group()))
                .containsExactly(table);
    }

    private String rows(String engine, Db from, List<Db> subscribers, String list) {
        List<String> types = List.of(list.split("; ", -1));
        from.run(IntStream.range(0, types.size())
                .mapToObj(i -> "c" + i + " " + types.get(i))
                .collect(joining(", ", "create table t (", ")")));
        rig.server("pub", from.url());
        List<String> reports = subscribers.stream()
                .map(to -> rig.server("sub", to.url())
                        .offprint("check")
                        .succeeded()
                        .out())
                .toList();
        Server server = ConfigurationFile.read(rig.file())
                .subscription("s")
                .publication()
                .server();
        try (Publisher described = Engines.publisher(server, new Lifetime())) {
            List<Column> columns =
                    described.describe(List.of(Name.of("t"))).get(0).columns();
            return IntStream.range(0, types.size())
                    .mapToObj(i -> Stream.of(
                                    Stream.of(i == 0 ? engine : "", types.get(i)),
                                    reports.stream().map(report -> mapping(report, i)),
                                    Stream.of(Product.SQL_SERVER, Product.ORACLE)
                                            .map(product -> TypeNames.listed(product, false)
                                                    .orElseThrow()
                                                    .declare(columns.get(i), false)))
                            .flatMap(cells -> cells)
                            .map(cell -> cell.replaceFirst(" (character set|collate) .*", ""))
                            .collect(joining(" | ", "| ", " |\n")))
                    .collect(joining());
        }
    }

    private static String mapping(String report, int column) {
        return Pattern.compile("t\\.c" + column + ": .* -> (.*)")
                .matcher(report)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    @Test
    void anOptionPromotesCharacterColumnsToUnicode() {
        Column name =
                Column.stored("name", Engines.publishing("postgresql").varyingText(20), true, null, TextRules.UNKNOWN);
        assertThat(TypeNames.listed(Product.SQL_SERVER, true).orElseThrow().declare(name, false))
                .startsWith("nvarchar(40)");
        assertThat(TypeNames.listed(Product.ORACLE, true).orElseThrow().declare(name, false))
                .isEqualTo("NVARCHAR2(40)");
        assertThat(TypeNames.listed(Product.ORACLE, false).orElseThrow().declare(name, false))
                .isEqualTo("VARCHAR2(80)");
    }
}
