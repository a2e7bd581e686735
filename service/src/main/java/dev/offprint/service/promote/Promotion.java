package dev.offprint.service.promote;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.distributor.Registration;
import dev.offprint.core.distributor.Registry;
import dev.offprint.core.distributor.Request;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.promote.Cargo;
import dev.offprint.core.promote.Omission;
import dev.offprint.core.promote.RuleReader;
import dev.offprint.core.promote.RuleWriter;
import dev.offprint.core.promote.Rules;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Shelf;
import dev.offprint.service.Requests;
import dev.offprint.service.Status;
import dev.offprint.service.Validate;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a subscriber a database in its own right. Until the last step the subscription stays whole, so a promotion that
 * fails, or that a late write turns back, loses nothing and can be run again.
 */
public final class Promotion {
    private static final Logger LOG = LoggerFactory.getLogger(Promotion.class);

    /** A promotion that took no time would miss a writer that rests between its commits. */
    private static final Duration LEAST_QUIET = Duration.ofSeconds(1);

    /**
     * What was done, or would be.
     *
     * @param promoted when; null for a dry run
     */
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record Report(
            String subscription, @Nullable String promoted, List<String> statements, List<Omission> notCarriedOver) {}

    /** The subscription's copies, and the place in the log up to which they have all. */
    private record Held(List<Copy> copies, Set<Name> shared, long place) {
        List<Name> tables() {
            return copies.stream().map(copy -> copy.table().name()).distinct().toList();
        }
    }

    private final Configuration configuration;
    private final Subscription subscription;
    private final Server publisher;
    private final DistributionStore store;
    private final Lifetime lifetime;

    private Promotion(
            Configuration configuration, Subscription subscription, DistributionStore store, Lifetime lifetime) {
        this.configuration = configuration;
        this.subscription = subscription;
        this.publisher = subscription.publisher();
        this.store = store;
        this.lifetime = lifetime;
    }

    /** A dry run doesn't catch up, validate or look for writers. */
    public static Report run(Configuration configuration, String name, boolean dryRun, Lifetime lifetime) {
        Subscription subscription = configuration.subscription(name);
        subscription.refuseUnlessRows("promote");
        if (Status.of(configuration, name).subscriptions().get(0).state() == Status.State.NEW && dryRun) {
            throw notSynchronized().during(name);
        }
        try (DistributionStore store = configuration.home().open()) {
            Promotion promotion = new Promotion(configuration, subscription, store, lifetime);
            return Registry.in(store.catalog()).isDropped(subscription)
                    ? promotion.finished(dryRun)
                    : dryRun ? promotion.plan() : promotion.promote();
        } catch (ReplicationException e) {
            throw e.message().startsWith(name + ": ") ? e : e.during(name);
        }
    }

    private static ReplicationException notSynchronized() {
        return ReplicationException.stop("its tables aren't at the subscriber yet. Run `offprint sync` first");
    }

    /** Kept from just before the subscription is ended, so that a second run can tell that from a drop. */
    private Shelf<Report> reports() {
        return store.catalog().shelf("promotion/", Report.class);
    }

    private Report finished(boolean dryRun) {
        Report report = reports()
                .get(subscription.name())
                .orElseThrow(() -> ReplicationException.stop("it was dropped, so there is nothing to promote"));
        LOG.warn(
                "{}: it was promoted at {} already. What was written to publisher \"{}\" since then isn't at the subscriber",
                subscription.name(),
                report.promoted(),
                publisher);
        if (!dryRun && Registry.in(store.catalog()).mode(subscription) == Registration.Mode.DROPPING) {
            end();
        }
        return new Report(report.subscription(), report.promoted(), List.of(), report.notCarriedOver());
    }

    private Report plan() {
        Held held = held();
        try (RuleReader reader = reader()) {
            Cargo cargo = cargo(reader, held);
            List<Omission> others = others(reader, held);
            try (RuleWriter writer = writer()) {
                return report(null, writer.plan(cargo), others);
            }
        }
    }

    private Report promote() {
        reports().remove(subscription.name());
        catchUp();
        Held held = held();
        long start = System.nanoTime();
        Report report;
        try (RuleReader reader = reader()) {
            Stillness stillness =
                    new Stillness(configuration, subscription, store, reader, held.tables(), held.place(), lifetime);
            stillness.check();
            Optional<String> difference = difference();
            lifetime.sleep(LEAST_QUIET.minusNanos(System.nanoTime() - start));
            // A writer would explain a difference, so it is named first.
            stillness.check();
            refuse(difference);
            Cargo cargo = cargo(reader, held);
            List<Omission> others = others(reader, held);
            try (RuleWriter writer = writer()) {
                writer.plan(cargo);
                RuleWriter.Work work = writer.run();
                stillness.check();
                writer.commit();
                report = report(Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(), work, others);
            }
            // Without a log, only comparing shows a late write.
            if (subscription.isRefresh()) {
                refuse(difference());
            }
            stillness.check();
        }
        reports().put(subscription.name(), report);
        end();
        return report;
    }

    private void end() {
        try {
            Requests.steer(configuration, Request.to(Request.Verb.DROP, subscription.name()), lifetime);
        } catch (ReplicationException e) {
            throw e.during(
                    "the subscriber is promoted, so write no more to the publisher, and promote again to finish ending the subscription");
        }
    }

    private void catchUp() {
        Requests.steer(configuration, Request.to(Request.Verb.SYNC, subscription.name()), lifetime);
    }

    private Optional<String> difference() {
        Validate.Report found = Validate.ofStill(configuration, subscription.name(), lifetime);
        return found.equal() ? Optional.empty() : Optional.of(String.join("\n", found.lines()));
    }

    private void refuse(Optional<String> difference) {
        if (difference.isPresent()) {
            throw ReplicationException.stop(
                    "the subscriber differs from the publisher, or isn't shown not to, so the subscription goes on. `offprint validate %s --repair` mends rows; then promote again\n%s"
                            .formatted(subscription.name(), difference.get()));
        }
    }

    private Subscriber connect() {
        return Engines.subscriber(subscription.server(), lifetime);
    }

    private RuleReader reader() {
        return Engines.publishing(publisher).ruleReader(publisher, lifetime);
    }

    private RuleWriter writer() {
        return Engines.subscribing(subscription.server()).ruleWriter(subscription.server(), lifetime);
    }

    private Held held() {
        AgentId agent = new AgentId(store.id(), subscription.agent());
        try (Subscriber subscriber = connect()) {
            Holdings holdings = new Holdings(agent, subscriber);
            List<Copy> copies = holdings.held().stream()
                    .filter(copy -> copy.subscription().equals(subscription.name()))
                    .toList();
            if (copies.isEmpty()) {
                throw notSynchronized();
            }
            return new Held(
                    copies,
                    copies.stream()
                            .map(Copy::destination)
                            .filter(name -> !holdings.foreign(name).isEmpty())
                            .collect(toSet()),
                    subscriber.ledger().position(agent).map(Position::place).orElse(0L));
        }
    }

    private Cargo cargo(RuleReader reader, Held held) {
        Rules rules = reader.rules(held.tables());
        try (Subscriber subscriber = connect()) {
            return Cargo.of(rules, held.copies(), held.shared(), subscriber.destinations()::nameFor);
        }
    }

    private List<Omission> others(RuleReader reader, Held held) {
        Set<Name> tables = Set.copyOf(held.tables());
        try (Publisher opened = Engines.publisher(publisher, lifetime)) {
            return Stream.concat(
                            opened.candidates().stream()
                                    .filter(table -> table.copyable() == Publisher.Copyable.YES
                                            && !table.partition()
                                            && !tables.contains(table.name()))
                                    .map(table ->
                                            new Omission("table " + table.name(), "it isn't in the subscription")),
                            reader.otherObjects(tables).stream())
                    .toList();
        }
    }

    private Report report(@Nullable String promoted, RuleWriter.Work work, List<Omission> others) {
        return new Report(
                subscription.name(),
                promoted,
                work.statements(),
                Stream.concat(work.omissions().stream(), others.stream()).toList());
    }
}
