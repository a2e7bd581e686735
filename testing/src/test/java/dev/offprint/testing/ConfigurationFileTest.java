package dev.offprint.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Existing;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.postgres.connect.PostgresUrl;
import dev.offprint.service.alerts.Alerting;
import dev.offprint.service.config.ConfigurationFile;
import dev.offprint.service.config.Settings;
import dev.offprint.service.config.Starter;
import dev.offprint.service.config.UrlSecrets;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigurationFileTest {
    private static final String FILE = """
            listen: 127.0.0.1:8477
            retention: 90m
            servers:
              shop: {url: "postgresql://app@db1:5432/shop", password: "${SHOP_PASSWORD}"}
              laptop:
                url: sqlite:copy.db
            publications:
              sales:
                server: shop
                articles:
                  - customers
                  - {table: "billing.*"}
            subscriptions:
              nightly:
                publication: sales
                server: laptop
                sync: automatic
                existing: truncate
                deliver: rows
                ddl: {mode: off, add: perform}
            """;

    @TempDir
    Path folder;

    private Settings settings(byte[] content) throws IOException {
        return ConfigurationFile.open(
                        Files.write(folder.resolve("offprint.yaml"), content),
                        name -> name.equals("SHOP_PASSWORD")
                                ? "p@$1\\"
                                : name.endsWith("_WEBHOOK")
                                        ? "https://chat.example/hook"
                                        : name.matches(".*_(PASSWORD|TOKEN|KEY)") ? "any" : null)
                .settings();
    }

    private Configuration read(byte[] content) throws IOException {
        return settings(content).configuration();
    }

    private Configuration read(String content) throws IOException {
        return read(content.getBytes(UTF_8));
    }

    @Test
    void readsEveryKey() throws IOException {
        Configuration configuration = read(FILE);
        Subscription nightly = configuration.subscription("nightly");
        assertThat(configuration.data()).isEqualTo(folder.resolve(".offprint"));
        assertThat(configuration.store().retention()).isEqualTo(Duration.ofMinutes(90));
        assertThat(nightly.existing()).isEqualTo(Existing.TRUNCATE);
        assertThat(nightly.publication().server().password()).isEqualTo("p@$1\\");
        assertThat(nightly.publication().articles()).hasSize(2);
        assertThat(configuration.toString()).doesNotContain("p@$1");
    }

    @Test
    void aFileAsPeopleSaveItReadsTheSame() throws IOException {
        Configuration clean = read(FILE);
        assertThat(read("\uFEFF" + FILE.replace("\n", "\r\n"))).isEqualTo(clean);
        assertThat(read(("\uFEFF" + FILE).getBytes(StandardCharsets.UTF_16LE))).isEqualTo(clean);
        assertThat(read("---\n"
                        + FILE.replace("truncate", "TRUNCATE ")
                                .replace("servers:", "Servers:")
                                .replace("mode: off", "mode:\tNo")
                                .replace("\"${SHOP_PASSWORD}\"", "p@$1\\ ")
                                .replace("90m", "1.5 H")
                                .strip()))
                .isEqualTo(clean);
    }

    @ParameterizedTest
    @ValueSource(strings = {"\t\n", "\t# a note\n", "\n  \t\n", "\t\r\n\t\r\n"})
    void aTabThatIndentsNothingIsHarmless(String lineEnd) throws IOException {
        assertThat(read(FILE.replace("\n", lineEnd))).isEqualTo(read(FILE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"off", "OFF", "no", "No", "false", "'off'"})
    void eachWordForOffIsTheSame(String word) throws IOException {
        String file = FILE.replace("127.0.0.1:8477", "%1$s").replace("mode: off", "mode: %1$s")
                + "    protect: %1$s\ntls: %1$s\nlog: {syslog: %1$s}\nmail: {host: mail, from: a@example.com, tls: %1$s}\n";
        Settings settings = settings(file.formatted(word).getBytes(UTF_8));
        assertThat(settings.configuration()).isEqualTo(read(FILE));
        assertThat(settings.listen()).isEqualTo(new Settings.Listen(null, true, null));
        assertThat(settings.logs().syslog()).isNull();
        assertThat(settings.alerting().mail().tls()).isEqualTo(Alerting.MailTls.OFF);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            p@ss$word$$ | p@ss$word$$
            $HOME       | $HOME
            '@a #b: c'  | @a #b: c
            a$${b}      | a${b}
            No          | No
            007         | 007""")
    void aPasswordStaysAsItWasTyped(String typed, String password) throws IOException {
        String file = "servers:\n  shop:\n    url: postgresql://app@db1/shop\n    password: " + typed + "\n";
        assertThat(read(file.replace("\n", "\r\n")).server("shop").password()).isEqualTo(password);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgresql://app@azure:hunter2@db/shop",
                "jdbc:derby://db/shop;PWD=hunter2",
                "jdbc:derby://db;user=me@corp;password=hunter2:x@hunter2",
                "jdbc:derby://db/shop;password={a;hunter2}"
            })
    void aPasswordInAUrlIsNeitherShownNorWrittenToAStarterFile(String url) throws IOException {
        assertThat(UrlSecrets.masked(url)).doesNotContain("hunter2");
        Path file = folder.resolve("starter.yaml");
        assertThat(new Starter("sqlite:a.db", url, folder).write(file))
                .singleElement()
                .satisfies(variable ->
                        assertThat(file).content().contains(variable).doesNotContain("hunter2"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "# nothing yet", "servers:\npublications: {}\nsubscriptions: null", "{\n\t\"servers\": {}\n}"
            })
    void anySectionMayBeEmptyOrAbsent(String content) throws IOException {
        assertThat(read(content).subscriptions()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\'', textBlock = """
            existing: truncate   | exsting: truncate          | line 18: unknown key "exsting" in `subscriptions.nightly`; did you mean "existing"?
            existing: truncate   | existing: wipe             | line 18: `subscriptions.nightly.existing` can
            server: laptop       | server: lapto              | line 16: there is no server "lapto"; did you mean "laptop"?
            'postgresql://app@db1:5432/shop' | duckdb:shop.db | line 9: server "shop" is duckdb, which can
            SHOP_PASSWORD        | OTHER                      | line 4: `servers.shop.password` needs the environment variable OTHER
            sync: automatic      | schedule: nightly          | line 17: `subscriptions.nightly.schedule` must be continuous, on-demand, an interval
            '"billing.*"}'       | 'a, where: }'              | line 12: `publications.sales.articles.where` is empty
            '"billing.*"}'       | '"billing.*", as: b}'      | line 12: `as` names one table
            existing: truncate   | 'pass_over: [timeout]'     | line 18: `subscriptions.nightly.pass_over` can
            deliver: rows        | deliver: events            | line 18: `existing` is only for `deliver: rows`
            existing: truncate   | 'events: {before: none}'   | line 18: `events` needs `deliver: events`
            sqlite:copy.db       | jsonl:lines                | line 16: server "laptop" is jsonl, which can
            retention: 90m       | 'events: {before: after}'  | line 2: `events.before` can
            retention: 90m       | retention: 90              | line 2: `retention` must be a time with its unit
            '  laptop:'          | '  shop:'                  | line 5: "shop" is in `servers` twice
            '- customers'        | '- *'                      | line 11: this isn
            sqlite:copy.db       | oracle://a:hunter2@db/x    | line 6: the URL of server "laptop" must start with
            app@db1              | app:hunter2/@db1           | line 4: the URL of server "shop" isn
            'password: "${SHOP_PASSWORD}"' | 'password:hunter2' | line 4: unknown key "password"
            '"${SHOP_PASSWORD}"}'| '"hunter2'                 | this isn
            '"${SHOP_PASSWORD}"' | '!hunter2 '                | line 4: `servers.shop.password` starts with ! or &
            '"${SHOP_PASSWORD}"' | '&hunter2 '                | line 4: `servers.shop.password` starts with ! or &
            '"${SHOP_PASSWORD}"' | '"hunter2\\p"'             | backslash in single quotes
            '  laptop:'          | '\u00a0\u00a0laptop:'      | it holds a no-break space
            'retention: 90m'     | 'retention:\u00a090m'      | Line 2 holds a no-break space
            sqlite:copy.db       | “sqlite:copy.db”           | its quotes are curly
            '"${SHOP_PASSWORD}"' | '@hunter2'                 | or @ in quotes
            '"${SHOP_PASSWORD}"' | 'a,hunter2'                | line 4: `servers.shop` has an unknown key with no value; put a value that holds a comma in quotes
            SHOP_PASSWORD        | 'hunter2!'                 | line 4: `servers.shop.password` has a ${...} that names no environment variable; for a plain ${, write $${
            '"${SHOP_PASSWORD}"' | '"\\Uhunter2!"'            | backslash in single quotes
            '    url: sqlite'    | '\turl: sqlite'            | line 6: this isn
            '  laptop:'          | '\tlaptop:'                | (TAB) for indentation
            sync: automatic      | 'sync: No'                 | line 17: `subscriptions.nightly.sync` can
            retention: 90m       | 'operators: {a: {webhook: "http://chat:99999/hunter2"}}' | line 2: the port of `webhook`
            retention: 90m       | 'distributors: {a: {url: "https://head_office", token: t}}' | line 2: a distributor
            '"${SHOP_PASSWORD}"' | '*hunter2'                 | this isn""")
    void aMistakeIsNamedWithItsLineAndNoPassword(String right, String wrong, String message) {
        assertThat(FILE).contains(right);
        String mistaken = FILE.replace(right, wrong);
        for (String saved : List.of(mistaken, "\uFEFF" + mistaken.replace("\n", "\r\n"))) {
            assertThatThrownBy(() -> read(saved))
                    .isInstanceOfSatisfying(
                            ReplicationException.class,
                            failure -> assertThat(failure.kind()).isEqualTo(ReplicationException.Kind.USAGE))
                    .hasMessageContaining(message)
                    .hasMessageNotContaining("hunter2");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres://app:p@ss+w%2Fd@db/shop              | jdbc:postgresql://db/shop            | app | p@ss+w/d
            postgresql://a%40b@[::1]:5433,db2/my%20db      | jdbc:postgresql://[::1]:5433,db2/my+db | a@b |
            jdbc:postgresql://db/shop?user=a@b&password=x: | jdbc:postgresql://db/shop            | a@b | x:""")
    void aUrlIsTakenApartForTheDriver(String url, String jdbc, String user, String password) {
        PostgresUrl parsed = PostgresUrl.parse(new Server("s", url, null, folder));
        assertThat(parsed.jdbc()).isEqualTo(jdbc);
        assertThat(parsed.options().getProperty("user")).isEqualTo(user);
        assertThat(parsed.options().getProperty("password")).isEqualTo(password);
    }

    @Test
    void theSecretsOfKafkasClientAreMaskedInAUrl() {
        assertThat(UrlSecrets.masked("kafka://host:9092?sasl.jaas.config=a&linger.ms=5&ssl.keystore.key=b"))
                .isEqualTo("kafka://host:9092?sasl.jaas.config=***&linger.ms=5&ssl.keystore.key=***");
    }

    @Test
    void everyConfigurationInTheDocsIsValid() throws IOException {
        List<String> examples = new ArrayList<>();
        for (Path page : ReferenceTest.pages()) {
            Pattern.compile("(?s)```yaml\n(.*?)```")
                    .matcher(Files.readString(page))
                    .results()
                    // Reading one would ask its store.
                    .forEach(found -> examples.add(found.group(1).replaceFirst("data: kafka://.*", "")));
        }
        // With its comments' examples put into force.
        examples.add(Files.readString(Path.of("../packaging/src/deb/etc/offprint.yaml"))
                .replaceAll("(?m)^#  |^data: .*", "  "));
        try (Stream<Path> files = Files.list(Path.of("../examples"))
                .filter(file -> file.toString().endsWith(".yaml"))) {
            for (Path file : files.toList()) {
                examples.add(Files.readString(file).replaceAll("\\$\\{\\w+_URL}", "postgresql://db/any"));
            }
        }
        assertThat(examples).isNotEmpty();
        for (String example : examples) {
            assertThat(read(example).servers()).as(example).isNotEmpty();
        }
    }
}
