package dev.offprint.testing.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.testing.Db;
import dev.offprint.testing.Proxy;
import dev.offprint.testing.Rig;
import dev.offprint.testing.SqliteDb;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** One distributor for a long time, with the mishaps of ordinary life, so that whatever one of them leaks adds up. */
@Command(
        name = "soak",
        description = "Checks that memory, threads, connections and the store's size stay flat.",
        mixinStandardHelpOptions = true,
        showDefaultValues = true)
final class Soak implements Callable<Integer> {
    private static final Duration ROUND = Duration.ofSeconds(20);
    private static final int PARTS = 6;

    @Option(names = "--seed")
    private long seed = 1;

    @Option(names = "--minutes")
    private int minutes = 60;

    @Option(
            names = "--route",
            split = ",",
            defaultValue = "postgres:mariadb,mariadb:sqlite,sqlite:postgres,postgres:jsonl")
    private List<Route> routes;

    private record Flow(String name, Route route, Books books, Auditor auditor) {}

    private final Deque<AutoCloseable> closing = new ArrayDeque<>();
    private final List<Flow> flows = new ArrayList<>();
    private final List<Proxy> links = new ArrayList<>();

    @Override
    public Integer call() throws Exception {
        try {
            Rig rig = arrange(own(new Sites()));
            Process distributor = rig.spawn(Lane.javaOptions(), "run");
            flows.forEach(Soak::settle);
            List<Map<Gauges.Gauge, Long>> samples = soak(rig, own(new Gauges(distributor.pid(), rig.data(), links)));
            flows.forEach(flow -> flow.books().close());
            flows.forEach(flow -> flow.books().compare(flow.auditor()));
            assertThat(rig.log()).doesNotContain("unexpected failure");
            for (Flow flow : flows) {
                System.out.printf(
                        "%s: %d transfers, %d readings, every row equal%n",
                        flow.route(),
                        flow.auditor().rows("transfer").size(),
                        flow.auditor().looks());
            }
            return report(samples) ? 0 : 1;
        } catch (RuntimeException | AssertionError e) {
            throw new IllegalStateException("failed: ./run-faults soak --seed " + seed, e);
        } finally {
            while (!closing.isEmpty()) {
                closing.pop().close();
            }
        }
    }

    private <T extends AutoCloseable> T own(T resource) {
        closing.push(resource);
        return resource;
    }

    /** Routes from one engine share its publisher. */
    private Rig arrange(Sites sites) {
        Map<Product, Books> written = new EnumMap<>(Product.class);
        SqliteDb unused = own(new SqliteDb());
        Rig rig = new Rig(unused, unused).without("s").set("retention", "1m");
        for (Route route : routes) {
            String publisher = Cell.word(route.publisher());
            Books books = written.computeIfAbsent(route.publisher(), product -> {
                Db db = ((Site.Logged) declare(rig, publisher, sites.open(product))).db();
                rig.publication(publisher, publisher, "*");
                return own(new Books(db, 6000, Duration.ofMillis(200), seed));
            });
            String name = publisher + "_" + Cell.word(route.subscriber());
            Site subscriber = declare(rig, name, sites.open(route.subscriber()));
            rig.subscription(name, publisher, name);
            flows.add(new Flow(
                    name, route, books, own(subscriber.auditor(books, name).start(Duration.ofSeconds(1)))));
        }
        return own(rig);
    }

    private Site declare(Rig rig, String name, Site site) {
        rig.server(name, "");
        own(site).server().forEach((key, value) -> rig.serverOption(name, key, value));
        if (site instanceof Site.Served served) {
            links.add(served.link());
        }
        return site;
    }

    private List<Map<Gauges.Gauge, Long>> soak(Rig rig, Gauges gauges) throws IOException {
        Random random = new Random(seed);
        List<Map<Gauges.Gauge, Long>> samples = new ArrayList<>();
        long began = System.nanoTime();
        for (int round = 1; round <= Duration.ofMinutes(minutes).dividedBy(ROUND); round++) {
            String mishap = disturb(rig, flows.get(round % flows.size()), random);
            flows.forEach(Soak::settle);
            Shell.pause(ROUND.multipliedBy(round)
                    .minusNanos(System.nanoTime() - began)
                    .toMillis());
            samples.add(gauges.read());
            System.out.printf("%5d s %s after %s%n", ROUND.toSeconds() * round, samples.get(round - 1), mishap);
        }
        return samples;
    }

    private String disturb(Rig rig, Flow flow, Random random) {
        Proxy link = links.isEmpty() ? null : links.get(random.nextInt(links.size()));
        int choice = random.nextInt(6);
        if (choice == 0 && link != null) {
            link.cut();
            return "a cut link";
        } else if (choice == 1 && link != null) {
            link.silence(true);
            link.silence(false);
            return "a silent link";
        } else if (choice == 2) {
            flow.books().alter();
            return "a schema change";
        } else if (choice == 3) {
            Rig.eventually(() -> rig.reinitialize(flow.name()));
            return "a new snapshot";
        } else if (choice == 4 && flow.route().subscriber().takesRows()) {
            Rig.eventually(() -> rig.offprint("validate", flow.name()).succeeded());
            return "a validation";
        }
        flow.books().changeEra();
        return "a huge transaction";
    }

    private static void settle(Flow flow) {
        Books.Stand goal = flow.books().mark();
        Rig.eventually(() -> assertThat(flow.auditor().stand()).as(flow.name()).isEqualTo(goal));
        flow.auditor().check();
    }

    /** Compares the level of the last sixth with that of the second, by which all is warm. */
    private static boolean report(List<Map<Gauges.Gauge, Long>> samples) {
        boolean flat = true;
        System.out.println("the level of each sixth, and the most:");
        for (Gauges.Gauge gauge : Gauges.Gauge.values()) {
            List<Long> all = samples.stream().map(sample -> sample.get(gauge)).toList();
            List<Long> levels = IntStream.range(0, PARTS)
                    .mapToObj(part -> all.subList(
                            part * all.size() / PARTS,
                            Math.max(part * all.size() / PARTS + 1, (part + 1) * all.size() / PARTS)))
                    .map(gauge::level)
                    .toList();
            boolean grew = levels.get(PARTS - 1) > levels.get(1) * 11 / 10 + gauge.slack;
            System.out.printf(
                    "%-12s %s %d %s%n", Cell.word(gauge), levels, Collections.max(all), grew ? "GROWS" : "flat");
            flat &= !grew;
        }
        return flat;
    }
}
