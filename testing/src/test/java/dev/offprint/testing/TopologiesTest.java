package dev.offprint.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.Lifetime;
import dev.offprint.core.Threads;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.local.Installation;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each file of the folder {@code examples}, under writes that never stop. */
class TopologiesTest extends Scenario<PostgresDb, PostgresDb> {
    private static final String SALE = "create table sale (region text, id int, amount int, primary key (region, id))";

    TopologiesTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
    }

    @Test
    void manySubscribersShareOneReadOfTheLog() throws IOException {
        SqliteDb lite = own(new SqliteDb());
        try (Bank bank =
                new Bank(publisher).startWriting(1).startReading(subscriber).startReading(lite)) {
            rig.example("1-many-subscribers.yaml", publisher, subscriber, lite).run();
            bank.awaitArrivals();
        }
        rig.await();
        assertSame(Bank.tables());
        assertSame(lite, Bank.tables());
        assertThat(publisher.rows("select 1 from pg_replication_slots where database = current_database()"))
                .hasSize(1);
    }

    @Test
    void oneDistributorServesManyPublishers() throws IOException {
        PostgresDb depot = own(PostgresDb.publisher());
        SqliteDb depotCopy = own(new SqliteDb());
        try (Bank shopBank = new Bank(publisher).startWriting(1).startReading(subscriber);
                Bank depotBank = new Bank(depot).startWriting(2).startReading(depotCopy)) {
            rig.example("2-many-publishers.yaml", publisher, depot, subscriber, depotCopy)
                    .run();
            depotBank.awaitArrivals();
            depot.setReachable(false);
            shopBank.awaitArrivals();
            depot.setReachable(true);
            depotBank.awaitArrivals();
        }
        rig.await();
        assertSame(Bank.tables());
        Stream.of(Bank.tables())
                .forEach(table -> assertThat(depotCopy.table(table)).isEqualTo(depot.table(table)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSubscriberRepublishesWholeTransactions(boolean syncFirst) throws IOException {
        SqliteDb branch = own(new SqliteDb());
        try (Bank bank =
                new Bank(publisher).startWriting(1).startReading(subscriber).startReading(branch)) {
            rig.example("3-republisher.yaml", publisher, subscriber, branch)
                    .offprint("check")
                    .succeeded();
            if (syncFirst) {
                rig.sync();
                assertThat(branch.table("account")).isNotEmpty();
            }
            rig.run();
            bank.awaitArrivals();
            rig.reinitialize("to_region");
            rig.await();
            bank.awaitArrivals();
        }
        rig.await();
        assertSame(branch, Bank.tables());
    }

    /** Inserts, updates and deletes a region's rows until the lifetime ends. */
    private static CompletableFuture<Void> trade(Db database, String region, Lifetime open) {
        return Threads.start(region, () -> {
            try (Sql sql = database.connect()) {
                for (int id = 0; open.sleep(Duration.ofMillis(2)); id++) {
                    sql.execute(
                            ("insert into sale values ('%1$s', %2$d, 0); update sale set amount = amount + 1 where region = '%1$s' and id in (%2$d - 1, %2$d / 2);"
                                            + " delete from sale where region = '%1$s' and id = %2$d - 7 and id %% 3 = 0")
                                    .formatted(region, id));
                }
            }
        });
    }

    private static List<String> ownRows(Map<String, PostgresDb> regions) {
        return regions.entrySet().stream()
                .flatMap(each -> each.getValue().table("sale where region = '" + each.getKey() + "'").stream())
                .sorted()
                .toList();
    }

    private void underTrade(Map<String, PostgresDb> regions, Runnable work) {
        regions.values().forEach(database -> database.run(SALE));
        List<CompletableFuture<Void>> traders;
        try (Lifetime open = new Lifetime()) {
            traders = regions.entrySet().stream()
                    .map(each -> trade(each.getValue(), each.getKey(), open))
                    .toList();
            work.run();
        }
        traders.forEach(CompletableFuture::join);
        rig.await();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void manyPublishersFillOneTableAndEachRemovesOnlyItsOwn(boolean sqlite) throws IOException {
        Db centre = sqlite ? own(new SqliteDb()) : subscriber;
        Map<String, PostgresDb> regions = Map.of("east", publisher, "west", own(PostgresDb.publisher()));
        rig.example("4-central-subscriber.yaml", publisher, regions.get("west"), centre);
        underTrade(regions, () -> {
            rig.run();
            rig.await();
            rig.reinitialize("from_west");
            rig.await();
        });
        assertThat(centre.table("sale")).isEqualTo(ownRows(regions)).anyMatch(row -> row.startsWith("east"));
        publisher.run("truncate sale");
        rig.await();
        assertThat(centre.table("sale"))
                .isNotEmpty()
                .isEqualTo(regions.get("west").table("sale"));
    }

    @Test
    void withNoFilterToTellThemApartACentralSubscriberStops() {
        PostgresDb west = own(PostgresDb.publisher());
        publisher.run(SALE, "insert into sale values ('east', 1, 0)");
        west.run(SALE, "insert into sale values ('west', 1, 0)");
        rig.sync();
        rig.server("west", west.url())
                .publication("west", "west", "sale")
                .subscription("from_west", "west", "sub")
                .offprint("sync")
                .failed("also filled by");
        rig.option("from_west", "existing", "keep").sync();
        publisher.run("truncate sale");
        rig.offprint("sync").failed("truncated", "tells them apart");
        rig.reinitialize("s");
        rig.offprint("sync").failed("tells them from");
        assertThat(subscriber.table("sale")).containsExactly("east|1|0", "west|1|0");
    }

    @Test
    void filtersThatOverlapTellNoRowsApart() {
        PostgresDb west = own(PostgresDb.publisher());
        publisher.run(SALE, "insert into sale values ('east', 1, 1)");
        west.run(SALE, "insert into sale values ('west', 1, 1)");
        rig.articles(Map.of("table", "sale", "where", "region = 'east'"))
                .option("s", "existing", "delete")
                .server("west", west.url())
                .publication("west", "west", Map.of("table", "sale", "where", "region = 'west'"))
                .subscription("from_west", "west", "sub")
                .option("from_west", "existing", "delete")
                .sync();
        rig.articles(Map.of("table", "sale", "where", "amount > 0"))
                .offprint("sync")
                .failed("from_west", "no filter tells");
        rig.option("s", "existing", "keep").sync();
        publisher.run("truncate sale");
        rig.offprint("sync").failed("truncated", "tells them apart");
        assertThat(subscriber.table("sale")).containsExactly("east|1|1", "west|1|1");
    }

    @Test
    void theRowsOfADroppedSubscriptionAreNotTakenForAnothers() {
        PostgresDb west = own(PostgresDb.publisher());
        publisher.run(SALE);
        west.run(SALE, "insert into sale values ('west', 1, 0)");
        rig.sync();
        rig.server("west", west.url())
                .publication("west", "west", "sale")
                .subscription("from_west", "west", "sub")
                .option("from_west", "existing", "keep")
                .sync();
        rig.offprint("drop", "from_west", "--yes").succeeded();
        publisher.run("truncate sale");
        rig.without("from_west").offprint("sync").failed("truncated", "tells them apart");
        assertThat(subscriber.table("sale")).containsExactly("west|1|0");
    }

    @Test
    void threeServersShareOneTableAndNoChangeReturns() throws IOException {
        Map<String, PostgresDb> regions =
                Map.of("east", publisher, "west", subscriber, "north", own(PostgresDb.publisher()));
        rig.example("5-shared-table.yaml", publisher, subscriber, regions.get("north"));
        underTrade(regions, () -> {
            rig.run();
            rig.await();
            rig.await();
        });
        regions.values().forEach(database -> assertThat(database.table("sale")).isEqualTo(ownRows(regions)));
        assertThatThrownBy(() -> publisher.run("delete from sale where region = 'west'"))
                .hasMessageContaining("protected");
    }

    @Test
    void aSourceWithNoUsableLogIsRefreshedIntoAServerThatRepublishes() throws IOException {
        PostgresDb legacy = new PostgresDb(
                own(PostgresDb.ownServer(Installation.find(), "wal_level = minimal", "max_wal_senders = 0")));
        SqliteDb branch = own(new SqliteDb());
        try (Bank bank =
                new Bank(legacy).startWriting(1).startReading(subscriber).startReading(branch)) {
            rig.example("6-legacy-download.yaml", legacy, subscriber, branch)
                    .offprint("check")
                    .succeeded();
            rig.run();
            for (int night = 0; night < 4; night++) {
                bank.awaitTransfers(20);
                rig.offprint("refresh", "nightly").succeeded();
                rig.await();
            }
        }
        rig.offprint("refresh", "nightly").succeeded();
        rig.await();
        Stream.of(Bank.tables())
                .forEach(table -> assertThat(branch.table(table)).isEqualTo(legacy.table(table)));
    }
}
