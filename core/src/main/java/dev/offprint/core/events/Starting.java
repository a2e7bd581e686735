package dev.offprint.core.events;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.Assignment;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.feed.SnapshotReader;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.core.schema.Evolution;
import dev.offprint.core.snapshot.SnapshotProgress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts some articles at one snapshot.
 *
 * @param lost whether consumers may have rows that the lineup doesn't know of
 */
record Starting(
        Assignment assignment, Feed feed, Sink sink, List<Inventory.Published> due, Lineup before, boolean lost) {
    private static final Logger LOG = LoggerFactory.getLogger(Starting.class);

    record Taken(List<Cut> cuts, List<Lineup.Read> reads) {}

    private Subscription subscription() {
        return assignment.subscriptions().get(0);
    }

    /** Refuses what can't be done, before the publisher keeps any log for it. */
    SnapshotReader.Order prepare(Inventory inventory) {
        String defaultSchema = inventory.defaultSchema();
        Subscription subscription = subscription();
        List<Cut> cuts = cuts(feed.describe(
                due.stream().map(Inventory.Published::table).distinct().toList()));
        Set<Name> arrivals = cuts.stream().map(Cut::arrival).collect(toSet());
        Finding.refuseProblems(Wishes.untrackable(subscription, inventory, cuts));
        List<Finding> findings = sink.check(
                defaultSchema,
                Stream.concat(before.open().stream().filter(cut -> !arrivals.contains(cut.arrival())), cuts.stream())
                        .toList());
        Finding.refuseProblems(findings);
        findings.stream()
                .filter(finding -> finding.severity() == Finding.Severity.WARNING)
                .forEach(finding -> LOG.warn("{}", finding.text()));
        sink.prepare(defaultSchema, cuts);
        Function<Cut, Demand> demand = cut -> Wishes.demand(cut, subscription.deliver());
        feed.claim(
                subscription.name(),
                Stream.concat(before.open().stream(), cuts.stream()).map(demand).toList());
        return new SnapshotReader.Order(cuts.stream().map(demand).toList(), subscription.snapshot(), false);
    }

    /** One that the log has left behind keeps to what its subscription has ignored. */
    private List<Cut> cuts(List<Table> tables) {
        Map<Name, Table> described = tables.stream().collect(toMap(Table::name, table -> table));
        Map<Name, Lineup.Member> members = before.byArrival();
        List<Finding> findings = new ArrayList<>();
        List<Cut> cuts = new ArrayList<>();
        for (Inventory.Published article : due) {
            Table table = described.get(article.table());
            Lineup.Member member = members.get(article.arrival());
            if (table == null) {
                feed.look();
                throw ReplicationException.busy("table " + article.table() + " was dropped as its snapshot began");
            }
            cuts.add(
                    member != null
                                    && member.state() == Lineup.State.STALE
                                    && Wishes.isOf(member, article)
                                    && new Lineups(assignment.journal())
                                            .request()
                                            .isEmpty()
                            ? Evolution.across(member.cut(), table, Translator.rules(subscription()))
                                    .after()
                            : Cut.of(table, article.definition(), article.arrival(), findings));
        }
        Finding.refuseProblems(findings);
        return cuts;
    }

    Taken take(SnapshotReader snapshot, Reads reads) {
        List<Cut> cuts = cuts(snapshot.tables());
        reads.discard();
        if (!(subscription().deliver() instanceof Deliver.Events)
                || subscription().sync() != Subscription.Sync.AUTOMATIC) {
            return new Taken(cuts, List.of());
        }
        Set<Name> known = before.byArrival().keySet();
        try (SnapshotProgress.Meter meter =
                assignment.activity().begin(subscription().server().name(), cuts.stream(), snapshot)) {
            return new Taken(
                    cuts,
                    cuts.stream()
                            .map(cut -> reads.keep(snapshot, cut, lost || known.contains(cut.arrival()), meter))
                            .toList());
        }
    }

    /** The dispatch has delivered all up to the snapshot's place. */
    void commit(Dispatch dispatch, Taken taken, long place, String defaultSchema, String heeded) {
        Map<Name, Lineup.Member> members = dispatch.lineup().byArrival();
        Event.Stamp stamp = new Event.Stamp(Event.Source.outsideLog(place), 0, 0, false);
        for (Cut cut : taken.cuts()) {
            members.put(cut.arrival(), new Lineup.Member(cut, place, Lineup.State.FLOWING));
            dispatch.add(new Event.Started(cut, stamp));
            if (lost && taken.reads().isEmpty()) {
                dispatch.add(new Event.Unnamed(cut, "it has started again after changes were lost", stamp));
            }
        }
        dispatch.commit(new Lineup(defaultSchema, List.copyOf(members.values()), taken.reads(), heeded), place);
    }
}
