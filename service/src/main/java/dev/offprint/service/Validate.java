package dev.offprint.service;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.config.Topology;
import dev.offprint.core.distributor.Request;
import dev.offprint.core.validate.Difference;
import dev.offprint.core.validate.TableVerdict;
import dev.offprint.core.validate.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Compares subscribers with their publishers, through the distributor that is running or, if none is, by running their agents. */
public final class Validate {

    /**
     * What was found, for each subscription.
     *
     * @param equal whether every article was compared and is equal to its copy, if need be after its repair
     */
    public record Report(boolean equal, List<Verdict> subscriptions) {
        /** For people. */
        public List<String> lines() {
            return subscriptions.stream().flatMap(Validate::lines).toList();
        }
    }

    private Validate() {}

    /**
     * Validates one subscription after another.
     *
     * @param subscriptions none means all
     * @param articles none means all
     * @param repair whether to mend the rows that differ, without asking
     */
    public static Report run(
            Configuration configuration,
            List<String> subscriptions,
            List<String> articles,
            boolean repair,
            Lifetime lifetime) {
        // Upstream first, so that a republisher's repair has been made when its own subscribers are compared.
        Set<Subscription> named =
                subscriptions.stream().map(configuration::subscription).collect(toSet());
        named.forEach(each -> each.refuseUnlessRows("validate"));
        List<Verdict> verdicts = new Topology(configuration)
                .waves().stream()
                        .flatMap(List::stream)
                        .filter(each -> named.isEmpty() ? each.deliversRows() : named.contains(each))
                        .map(each -> ask(
                                configuration,
                                new Request(
                                        repair ? Request.Verb.REPAIR : Request.Verb.VALIDATE,
                                        each.name(),
                                        articles,
                                        false),
                                lifetime))
                        .toList();
        for (String article : articles) {
            if (verdicts.stream().allMatch(verdict -> verdict.unknownArticles().contains(article))) {
                throw ReplicationException.usage("there is no article \"" + article + "\" in "
                        + verdicts.stream().map(Verdict::subscription).collect(joining(" or ", "subscription ", "")));
            }
        }
        return new Report(verdicts.stream().allMatch(Verdict::equal), verdicts);
    }

    /** For a subscription that has caught up, and whose tables nobody writes. */
    public static Report ofStill(Configuration configuration, String subscription, Lifetime lifetime) {
        Verdict verdict =
                ask(configuration, new Request(Request.Verb.VALIDATE, subscription, List.of(), true), lifetime);
        return new Report(verdict.equal(), List.of(verdict));
    }

    private static Verdict ask(Configuration configuration, Request request, Lifetime lifetime) {
        return Json.read(
                Requests.steerPatiently(configuration, request, lifetime).get(0), Verdict.class);
    }

    private static Stream<String> lines(Verdict verdict) {
        List<String> lines = new ArrayList<>();
        for (TableVerdict table : verdict.tables()) {
            lines.add(verdict.subscription() + ": table " + table.table() + ": " + summary(table));
            table.differences().forEach(difference -> lines.add("  " + line(difference)));
            if (table.counts().total() > table.differences().size()) {
                lines.add(
                        "  and " + (table.counts().total() - table.differences().size()) + " more");
            }
        }
        if (verdict.problem() != null) {
            lines.add(verdict.subscription() + ": " + verdict.problem());
        } else if (lines.isEmpty() && verdict.unknownArticles().isEmpty()) {
            lines.add(verdict.subscription() + ": it has no tables");
        }
        return lines.stream();
    }

    private static String summary(TableVerdict table) {
        TableVerdict.Counts counts = table.counts();
        String rows = table.rows() + (table.rows() == 1 ? " row" : " rows");
        return table.state().word()
                + (counts.total() > 0
                        ? ", %d missing, %d extra and %d changed of %s"
                                .formatted(counts.missing(), counts.extra(), counts.changed(), rows)
                        : table.state() == TableVerdict.State.EQUAL ? ", " + rows : "")
                + (table.note() == null ? "" : "; " + table.note());
    }

    private static String line(Difference difference) {
        return difference.kind().word() + " " + difference.key()
                + difference.columns().stream()
                        .map(each -> " %s is %s at the publisher and %s at the subscriber"
                                .formatted(each.column(), each.publisher(), each.subscriber()))
                        .collect(joining(";", difference.columns().isEmpty() ? "" : ":", ""));
    }
}
