package dev.offprint.core.pull;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.article.Selection;
import dev.offprint.core.config.Ddl;
import dev.offprint.core.config.Definition;
import dev.offprint.core.model.Alteration;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Reference;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.schema.Evolution;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the store's changes into those of a puller's articles. What it can't put exactly, it has copied again. For one thread. */
final class Cutting {
    private static final Logger LOG = LoggerFactory.getLogger(Cutting.class);
    private static final String UNFIT = "its table was altered at the publisher";
    private static final String EDITED = "its article has changed at the distributor";

    private record Use(Layout layout, Name arrival) {}

    private record Binding(Cut cut, Selection selection, Layout layout, boolean hasWholeOldRows) {}

    private record Edition(Name arrival, int number) {}

    private final String subscription;
    private final Members members;
    private final Consumer<Change> out;
    private final Map<Use, Binding> bindings = new HashMap<>();
    private final Set<Name> stale = new HashSet<>();
    private final Set<Edition> retired = new HashSet<>();
    private long place;

    Cutting(String subscription, Members members, Consumer<Change> out) {
        this.subscription = subscription;
        this.members = members;
        this.out = out;
    }

    void cut(Change change, Member.Point point) {
        if (point.place() != place) {
            place = point.place();
            stale.clear();
        }
        if (change instanceof Change.Cascade cascade) {
            cascade(cascade, point);
            return;
        }
        for (Member member : members.of(change.table())) {
            Name arrival = member.article().arrival();
            Cut cut = member.cutAt(point).orElse(null);
            if (cut == null) {
                stale(member, member.isActive() ? UNFIT : EDITED);
            } else if (change instanceof Change.OfRow row) {
                row(row, member, cut);
            } else if (change instanceof Change.Altered altered) {
                alter(altered.alteration(), member, cut, point);
            } else if (change instanceof Change.Truncate) {
                out.accept(new Change.Truncate(arrival));
            } else if (change instanceof Change.Dropped) {
                out.accept(new Change.Dropped(arrival, null));
            } else if (change instanceof Change.Stale unlogged) {
                LOG.debug("{}: table {} is stale, since {}", subscription, change.table(), unlogged.cause());
                stale(member, "its rows changed at the publisher with nothing in the log");
            } else if (change instanceof Change.Gap gap && stale.add(arrival)) {
                LOG.warn("{}: the log lacks changes to table {}: {}", subscription, gap.table(), gap.cause());
                out.accept(new Change.Gap(arrival, "the distributor's own log says why"));
            }
        }
    }

    /** Of a member that is retired, even the times of its changes are no longer the puller's to know. */
    private void stale(Member member, String cause) {
        Name arrival = member.article().arrival();
        if (member.isActive() ? stale.add(arrival) : retired.add(new Edition(arrival, member.edition()))) {
            out.accept(new Change.Stale(arrival, cause));
        }
    }

    private void row(Change.OfRow change, Member member, Cut cut) {
        Binding binding = binding(change.layout(), cut);
        Selection selection = binding.selection();
        if (!selection.takes(change)) {
            stale(member, UNFIT);
            return;
        }
        Layout layout = binding.layout();
        Row subject = selection.select(change.subject());
        if (change instanceof Change.Update update && update.before() != null) {
            Row after = selection.select(update.after());
            if (subject == null && after != null && !after.isComplete()) {
                stale(member, "a row entered its filter with values that aren't in the log");
            } else if (subject == null && after != null) {
                out.accept(new Change.Insert(layout, after));
            } else if (subject != null && after == null) {
                out.accept(new Change.Delete(layout, subject));
            } else if (after != null
                    && !(cut.definition().columns() != null && binding.hasWholeOldRows() && after.equals(subject))) {
                out.accept(new Change.Update(layout, subject, after));
            }
        } else if (subject != null) {
            out.accept(
                    change instanceof Change.Insert
                            ? new Change.Insert(layout, subject)
                            : change instanceof Change.Delete
                                    ? new Change.Delete(layout, subject)
                                    : new Change.Update(layout, null, subject));
        }
    }

    @SuppressWarnings("ReferenceEquality") // It is asked for each row.
    private Binding binding(Layout layout, Cut cut) {
        Use use = new Use(layout, cut.arrival());
        Binding binding = bindings.get(use);
        if (binding == null || binding.cut() != cut) {
            List<String> fields = cut.table().fieldNames();
            List<String> identity =
                    layout.identity().stream().filter(fields::contains).toList();
            binding = new Binding(
                    cut,
                    new Selection(layout, cut),
                    new Layout(cut.arrival(), layout.encoding(), cut.table().fields(), identity),
                    identity.size() == fields.size());
            bindings.put(use, binding);
        }
        return binding;
    }

    private void alter(Alteration alteration, Member member, Cut before, Member.Point point) {
        Evolution evolution;
        try {
            evolution = Evolution.of(before, alteration, Ddl.USUAL);
        } catch (ReplicationException e) {
            LOG.warn("{}: {}", subscription, e.message());
            members.alter(member, new Member.Version(point, null));
            stale(member, UNFIT);
            return;
        }
        Cut after = evolution.after();
        members.alter(member, new Member.Version(point, after));
        // The puller judges the rest for itself, by its own rules for schema changes.
        if (evolution.stale() != null
                && (before.definition().where() != null
                        || before.definition().blanks() != Definition.Blanks.KEEP
                        || alteration.formerNames(before.source()).isEmpty())) {
            stale(member, UNFIT);
        }
        Table old = Likeness.table(before);
        Table now = Likeness.table(after);
        Map<String, String> formerNames = new TreeMap<>(evolution.formerNames());
        formerNames
                .entrySet()
                .removeIf(names -> now.column(names.getKey()).isEmpty()
                        || old.column(names.getValue()).isEmpty());
        Set<String> rewritten = new TreeSet<>(alteration.rewritten());
        rewritten.retainAll(now.columnNames());
        if (!now.equals(old)
                || !rewritten.isEmpty()
                || !now.columnNames().stream().allMatch(column -> column.equals(formerNames.get(column)))) {
            out.accept(new Change.Altered(new Alteration(
                    now,
                    new Alteration.ByName(Set.copyOf(old.columnNames()), formerNames),
                    evolution.fills(),
                    rewritten)));
        }
    }

    /** The puller can follow a foreign key only if it has every row, and the linking columns, at both ends. */
    private void cascade(Change.Cascade cascade, Member.Point point) {
        List<Member> all = cascade.reached().stream()
                .flatMap(table -> members.of(table).stream())
                .toList();
        all.stream().filter(member -> !member.isActive()).forEach(member -> stale(member, EDITED));
        List<Member> reached = all.stream().filter(Member::isActive).toList();
        if (reached.isEmpty()) {
            return;
        }
        Layout layout = cascade.layout();
        Set<Name> leading =
                reached.stream().map(member -> member.article().table()).collect(Collectors.toCollection(HashSet::new));
        Set<Reference> followed = new HashSet<>();
        while (followed.addAll(layout.references().stream()
                .filter(reference -> leading.contains(reference.child()))
                .toList())) {
            followed.forEach(reference -> leading.add(reference.parent()));
        }
        if (isWhole(layout.table(), layout.fields().stream().map(Field::name).toList(), point)
                && followed.stream()
                        .allMatch(reference -> isWhole(reference.parent(), reference.referenced(), point)
                                && isWhole(reference.child(), reference.columns(), point))) {
            out.accept(new Change.Cascade(
                    new Layout(
                            layout.table(),
                            layout.encoding(),
                            layout.fields(),
                            layout.identity(),
                            layout.references().stream()
                                    .filter(followed::contains)
                                    .toList()),
                    cascade.before(),
                    cascade.after()));
        } else {
            reached.forEach(member -> stale(member, "a foreign key's action may have changed its rows"));
        }
    }

    private boolean isWhole(Name table, List<String> columns, Member.Point point) {
        List<Member> all = members.of(table);
        return all.size() == 1
                && all.get(0)
                        .cutAt(point)
                        .filter(cut -> cut.arrival().equals(table)
                                && cut.definition().where() == null
                                && cut.definition().blanks() == Definition.Blanks.KEEP
                                && columns.stream().allMatch(cut::publishes))
                        .isPresent();
    }
}
