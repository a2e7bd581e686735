package dev.offprint.core.apply;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Definition;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Referrers;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Reference;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one {@link Change.Cascade} at the subscriber, level by level as the publisher did. The rows that a level
 * changes are read first, since they are the parents of the next. A table whose rows can't be found that way, because
 * the subscriber lacks a linking column or row, is copied again.
 */
final class Cascading {
    private static final int KEYS_PER_STATEMENT = 200;
    private static final int MOST_PARENTS = 100_000;

    /**
     * What happened to some rows of a table.
     *
     * @param values what their changed columns were set to; null if they were deleted
     */
    private record Effect(Name table, @Nullable Map<String, Optional<Value>> values) {
        /** What follows for a foreign key's child, if anything does. */
        Optional<Effect> through(Reference reference) {
            Reference.Action action = values == null ? reference.onDelete() : reference.onUpdate();
            if (!reference.parent().equals(table)
                    || action == Reference.Action.NONE
                    || (values != null && Collections.disjoint(values.keySet(), reference.referenced()))) {
                return Optional.empty();
            }
            Map<String, Optional<Value>> set = new LinkedHashMap<>();
            for (int i = 0; i < reference.columns().size(); i++) {
                String referenced = reference.referenced().get(i);
                if (action == Reference.Action.SET_NULL) {
                    set.put(reference.columns().get(i), Optional.empty());
                } else if (values != null && values.containsKey(referenced)) {
                    set.put(reference.columns().get(i), values.get(referenced));
                }
            }
            return Optional.of(new Effect(reference.child(), set.isEmpty() ? null : set));
        }
    }

    private final Change.Cascade cascade;
    private final Function<Name, List<Target>> targets;

    /** The targets of a table are those that haven't got this change through their snapshot. */
    Cascading(Change.Cascade cascade, Function<Name, List<Target>> targets) {
        this.cascade = cascade;
        this.targets = targets;
    }

    void run() {
        Map<String, Value> before = values(cascade.before());
        Row after = cascade.after();
        Map<String, Optional<Value>> changed = null;
        if (after != null) {
            Map<String, Value> now = values(after);
            changed = new HashMap<>();
            for (Field field : cascade.layout().fields()) {
                Optional<Value> value = Optional.ofNullable(now.get(field.name()));
                if (!value.map(Value::text)
                        .equals(Optional.ofNullable(before.get(field.name())).map(Value::text))) {
                    changed.put(field.name(), value);
                }
            }
        }
        spread(new Effect(cascade.table(), changed), List.of(before));
    }

    private Map<String, Value> values(Row row) {
        Map<String, Value> values = new HashMap<>();
        int place = row.first();
        for (Field field : cascade.layout().fields()) {
            if (row.size(place) >= 0) {
                values.put(
                        field.name(),
                        Engines.decoder(cascade.layout().encoding(), field.type())
                                .decode(row, place));
            }
            place = row.next(place);
        }
        return values;
    }

    private void spread(Effect effect, List<Map<String, Value>> parents) {
        for (Reference reference : cascade.layout().references()) {
            effect.through(reference).ifPresent(next -> {
                List<List<Value>> keys = parents.stream()
                        .filter(parent -> parent.keySet().containsAll(reference.referenced()))
                        .map(parent -> reference.referenced().stream()
                                .map(column -> requireNonNull(parent.get(column)))
                                .toList())
                        .toList();
                for (int from = 0; from < keys.size(); from += KEYS_PER_STATEMENT) {
                    follow(reference, next, keys.subList(from, Math.min(keys.size(), from + KEYS_PER_STATEMENT)));
                }
            });
        }
    }

    private void follow(Reference reference, Effect effect, List<List<Value>> keys) {
        Set<Target> below = new LinkedHashSet<>();
        gatherBelow(effect, new HashSet<>(), below);
        List<Map<String, Value>> children = below.isEmpty() ? List.of() : children(reference, effect, keys, below);
        for (Target target : targets.apply(reference.child())) {
            change(target, reference, effect, keys);
        }
        if (!children.isEmpty()) {
            spread(effect, children);
        }
    }

    private void gatherBelow(Effect effect, Set<Effect> seen, Set<Target> below) {
        for (Reference reference : cascade.layout().references()) {
            effect.through(reference).filter(seen::add).ifPresent(next -> {
                below.addAll(targets.apply(next.table()));
                gatherBelow(next, seen, below);
            });
        }
    }

    /** The rows that are about to change, by the columns that others refer to. */
    private List<Map<String, Value>> children(
            Reference reference, Effect effect, List<List<Value>> keys, Set<Target> below) {
        List<String> wanted = cascade.layout().references().stream()
                .filter(onward -> effect.through(onward).isPresent())
                .flatMap(onward -> onward.referenced().stream())
                .distinct()
                .toList();
        for (Target witness : targets.apply(reference.child())) {
            Referrers rows = witness.referrers().orElse(null);
            if (rows == null || witness.copy().cut().definition().where() != null || !holds(witness, wanted)) {
                continue;
            }
            Referrers.Match match = match(witness, rows, reference, keys).orElse(null);
            if (match != null) {
                List<Map<String, Value>> children = new ArrayList<>();
                rows.find(match, wanted, child -> {
                    children.add(child);
                    if (children.size() > MOST_PARENTS) {
                        throw recopy(below, "changed more than " + MOST_PARENTS + " rows of " + reference.child());
                    }
                });
                return children;
            }
        }
        throw recopy(
                below, "passed through rows or columns of " + reference.child() + " that the subscriber doesn't have");
    }

    private void change(Target target, Reference reference, Effect effect, List<List<Value>> keys) {
        Map<String, Optional<Value>> values = effect.values();
        Cut cut = target.copy().cut();
        if (values != null) {
            Demand needed = cut.demand();
            if (!reference.recomputes() && values.keySet().stream().noneMatch(needed::needs)) {
                return;
            }
            boolean filtersOnThem = cut.filter().stream()
                    .flatMap(filter -> filter.columns().stream())
                    .anyMatch(field -> values.containsKey(field.name()));
            if (reference.recomputes() || filtersOnThem) {
                throw recopy(
                        List.of(target), "set columns that its filter reads, or whose values the publisher works out");
            }
        }
        Referrers rows = target.referrers()
                .orElseThrow(
                        () -> recopy(List.of(target), "changed rows that the subscriber can't tell from others there"));
        Referrers.Match match = match(target, rows, reference, keys)
                .orElseThrow(() -> recopy(
                        List.of(target),
                        "followed columns that the subscriber lacks, or can't compare as the publisher does"));
        cut.subscribersFilter()
                .ifPresent(filter -> rows.find(
                        match, filter.columns().stream().map(Field::name).toList(), row -> {
                            if (!filter.passes(row::get)) {
                                throw recopy(
                                        List.of(target),
                                        "would reach rows at the subscriber that are outside the article's filter");
                            }
                        }));
        if (values == null) {
            rows.delete(match);
        } else {
            rows.set(match, values);
            values.forEach((column, value) -> value.ifPresent(given -> target.observe(column, given.text())));
        }
    }

    /** Whether a target has these columns with their values as the publisher has them. */
    private static boolean holds(Target target, List<String> columns) {
        Cut cut = target.copy().cut();
        return cut.drift().names().isEmpty()
                && columns.stream()
                        .allMatch(name -> cut.table()
                                .column(name)
                                .filter(column -> column.type().kind() != Type.Kind.TEXT
                                        || cut.definition().blanks() == Definition.Blanks.KEEP)
                                .isPresent());
    }

    /** The keys in every spelling that the target has them in. */
    private static Optional<Referrers.Match> match(
            Target target, Referrers rows, Reference reference, List<List<Value>> keys) {
        if (!holds(target, reference.columns())) {
            return Optional.empty();
        }
        List<List<Value>> spelled = keys;
        for (int i = 0; i < reference.columns().size(); i++) {
            String column = reference.columns().get(i);
            Reference.Comparison comparison = reference.comparisons().get(i);
            if (comparison == Reference.Comparison.UNKNOWN
                    || (comparison == Reference.Comparison.BY_LANGUAGE && !rows.comparesAlike(column))) {
                return Optional.empty();
            } else if (comparison != Reference.Comparison.EXACT && !rows.comparesAlike(column)) {
                Consumer<Consumer<String>> scan = texts -> rows.scan(column, texts);
                Spellings spellings = target.spellings(column, () -> new Spellings(comparison, scan));
                List<List<Value>> next = new ArrayList<>();
                for (List<Value> key : spelled) {
                    Set<String> texts = spellings.of(key.get(i).text(), scan).orElse(null);
                    if (texts == null) {
                        return Optional.empty();
                    }
                    for (String text : texts) {
                        List<Value> variant = new ArrayList<>(key);
                        variant.set(i, new Value.Text(text));
                        next.add(variant);
                    }
                }
                spelled = next;
            }
        }
        return Optional.of(new Referrers.Match(reference.columns(), spelled));
    }

    private Recopy recopy(Collection<Target> stale, String how) {
        return new Recopy(
                stale.stream().map(Target::copy).toList(),
                "a foreign key's action from table " + cascade.table() + " " + how);
    }
}
