package dev.offprint.core.apply;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.offprint.core.Conflict;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Selection;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.RowText;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.engine.TableWriter;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies changes to the tables of one subscriber, inside its transaction.
 *
 * <p>Readers see only commits, so within one the order of changes is free unless something at the subscriber watches.
 * Changes are therefore folded for each table and written as sets. A change that a fold can't take is written after
 * what that table has folded, and one that a trigger sees after what every table has.
 */
final class Applier {
    /** About what the objects around one take, until it is written. */
    private static final int BYTES_PER_KEY = 130;

    private record Binding(Target target, Selection selection) {}

    private final Subscriber subscriber;
    private final SchemaChanges schemaChanges;
    private Map<Name, List<Target>> targets;
    private Map<Name, List<Target>> committed;
    private boolean altering;
    private boolean hasAltered;
    private long rows;
    private long committedRows;
    private final Map<Layout, Binding[]> bindings = new HashMap<>();
    private final Set<Target> folded = new LinkedHashSet<>();

    private @Nullable Layout lastLayout;
    private Binding[] lastBindings = {};
    private List<Transaction> upcoming = List.of();

    Applier(Subscriber subscriber, SchemaChanges schemaChanges, List<Target> targets) {
        this.schemaChanges = schemaChanges;
        this.subscriber = subscriber;
        this.targets = targets.stream()
                .collect(groupingBy(target -> target.copy().table().name()));
        committed = this.targets;
    }

    /** Says what is applied next. It is looked through only if a table turns up that has no writer yet. */
    void expect(List<Transaction> transactions) {
        upcoming = transactions;
    }

    /** Whether the change is to a table here, and not already in its snapshot. */
    boolean wants(Change change, long place) {
        return change instanceof Change.Cascade cascade
                ? cascade.layout().references().stream().anyMatch(reference -> isBehind(reference.child(), place))
                : isBehind(change.table(), place);
    }

    private boolean isBehind(Name table, long place) {
        for (Target target : targets.getOrDefault(table, List.of())) {
            if (place > target.copy().position().place()) {
                return true;
            }
        }
        return false;
    }

    List<Copy> copiesOf(Change change, long place) {
        return change.reached().stream()
                .flatMap(table -> behind(table, place).stream())
                .map(Target::copy)
                .toList();
    }

    /** Nothing may be folded. Returns whether a commit must follow. */
    boolean alter(Change.OfSchema change, long place, boolean skipped) {
        List<Target> next = new ArrayList<>(targets.getOrDefault(change.table(), List.of()));
        boolean needsCommit = false;
        for (Target target : behind(change.table(), place)) {
            SchemaChanges.Followed followed = schemaChanges.follow(target.copy(), change, place, skipped);
            needsCommit |= followed.needsCommit();
            if (!followed.copy().equals(target.copy()) || needsCommit) {
                altering = true;
            }
            next.remove(target);
            if (followed.copy().state() != Copy.State.ABANDONED) {
                next.add(target.of(followed.copy()));
            }
        }
        targets = new HashMap<>(targets);
        targets.put(change.table(), next);
        unbind();
        return needsCommit;
    }

    /** Whether the open transaction has changed a copy. */
    boolean isAltering() {
        return altering;
    }

    boolean hasAltered() {
        return hasAltered;
    }

    long takeRows() {
        long all = committedRows + rows;
        committedRows = 0;
        rows = 0;
        return all;
    }

    void committed() {
        committedRows += rows;
        rows = 0;
        hasAltered |= altering;
        committed = targets;
        altering = false;
    }

    /** Applies a change in order, and reports each copy that it is left out of for a conflict. */
    void attempt(Change.OfRow change, long place, BiConsumer<Copy, Conflict> leftOut) {
        for (Binding binding : bindings(change.layout())) {
            Target target = binding.target();
            if (place > target.copy().position().place() && target.passOver().isEmpty()) {
                apply(change, binding, true);
            } else if (place > target.copy().position().place()) {
                subscriber
                        .attempt(() -> apply(change, binding, true), target.passOver())
                        .ifPresent(conflict -> leftOut.accept(target.copy(), conflict));
            }
        }
    }

    /** Takes any change but one of schema. */
    void apply(Change change, long place, boolean inOrder) {
        if (change instanceof Change.OfRow row) {
            for (Binding binding : bindings(row.layout())) {
                if (place > binding.target().copy().position().place()) {
                    apply(row, binding, inOrder);
                }
            }
            return;
        }
        if (change instanceof Change.Cascade cascade && wants(change, place)) {
            write();
            new Cascading(cascade, table -> behind(table, place)).run();
        } else if (!(change instanceof Change.Cascade)) {
            behind(change.table(), place).forEach(target -> apply(change, target));
        }
    }

    private void apply(Change change, Target target) {
        if (change instanceof Change.Gap gap) {
            throw ReplicationException.stop(
                    "the publisher's log lacks changes to table %s: %s. Mend that, and run `offprint reinitialize %s` to copy its tables again"
                            .formatted(gap.table(), gap.cause(), target.copy().subscription()));
        } else if (change instanceof Change.Stale stale) {
            throw new Recopy(List.of(target.copy()), stale.cause());
        }
        // What the table has folded goes too, and a trigger on it may read the others.
        target.forget();
        write();
        target.truncate();
    }

    private void apply(Change.OfRow change, Binding binding, boolean inOrder) {
        Target target = binding.target();
        Selection selection = binding.selection();
        if (!selection.takes(change)) {
            throw new Recopy(
                    List.of(target.copy()),
                    requireNonNullElse(selection.mismatch(), "its key or its replica identity changed"));
        }
        // An update that leaves the filter becomes a delete, and one that enters it an insert.
        Row subject = selection.select(change.subject());
        Row before = change instanceof Change.Insert ? null : subject;
        Row after = change instanceof Change.Delete ? null : subject;
        if (change instanceof Change.Update update && update.before() != null) {
            after = selection.select(update.after());
        }
        if (before == null && after == null) {
            return;
        }
        rows++;
        Encoding encoding = change.layout().encoding();
        if (after != null) {
            target.admit(encoding, after);
        }
        TableWriter writer = target.writerFor(encoding);
        if (inOrder || writer.order() == TableWriter.Order.VISIBLE) {
            write();
            target.write(before, after);
            return;
        }
        if (!target.hasFolded()) {
            folded.add(target);
        }
        if (!target.fold(before, after)) {
            target.write(before, after);
        }
    }

    /** Beside the rows' own bytes. */
    long foldedBytes() {
        long keys = 0;
        for (Target target : folded) {
            keys += target.foldedKeys();
        }
        return keys * BYTES_PER_KEY;
    }

    /** Writes all that is folded. */
    void write() {
        if (!folded.isEmpty()) {
            folded.forEach(Target::write);
            folded.clear();
        }
    }

    void rollback() {
        rows = 0;
        folded.forEach(Target::forget);
        folded.clear();
        targets = committed;
        altering = false;
        targets.values().forEach(same -> same.forEach(Target::rolledBack));
        unbind();
        subscriber.rollback();
    }

    /** Names a change that was applied, for a message. */
    String describe(Change change) {
        if (!(change instanceof Change.OfRow row)) {
            return "table " + change.table();
        }
        Binding binding = bindings(row.layout())[0];
        if (binding.selection().mismatch() != null) {
            return "table " + change.table();
        }
        String verb =
                change instanceof Change.Insert ? "insert" : change instanceof Change.Update ? "update" : "delete";
        String key = RowText.key(
                binding.target().copy().table(),
                row.layout().encoding(),
                binding.selection().project(row.subject()));
        return "%s of row %s in table %s".formatted(verb, key, change.table());
    }

    /** A table's targets whose snapshots are older than a place. */
    private List<Target> behind(Name table, long place) {
        return targets.getOrDefault(table, List.of()).stream()
                .filter(target -> place > target.copy().position().place())
                .toList();
    }

    @SuppressWarnings("ReferenceEquality") // Changes to one table mostly come in runs.
    private Binding[] bindings(Layout layout) {
        if (layout != lastLayout) {
            Binding[] known = bindings.get(layout);
            lastBindings = known != null ? known : bindings.computeIfAbsent(layout, this::bind);
            lastLayout = layout;
        }
        return lastBindings;
    }

    private void unbind() {
        bindings.clear();
        lastLayout = null;
    }

    private void announceWriters() {
        List<Copy> copies = upcoming.stream()
                .flatMap(transaction -> transaction.changes().stream())
                .filter(Change::isOfRow)
                .map(Change::table)
                .distinct()
                .flatMap(table -> targets.getOrDefault(table, List.of()).stream())
                .filter(target -> !target.hasWriter())
                .map(Target::copy)
                .toList();
        upcoming = List.of();
        if (copies.size() > 1) {
            subscriber.expectWriters(copies);
        }
    }

    private Binding[] bind(Layout layout) {
        if (!targets.getOrDefault(layout.table(), List.of()).stream().allMatch(Target::hasWriter)) {
            announceWriters();
        }
        return targets.getOrDefault(layout.table(), List.of()).stream()
                .map(target ->
                        new Binding(target, new Selection(layout, target.copy().cut())))
                .toArray(Binding[]::new);
    }
}
