package dev.offprint.core.model;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One command of a transaction. */
public sealed interface Change {
    Name table();

    /** The tables whose rows it may have changed. */
    default List<Name> reached() {
        return List.of(table());
    }

    /** The same as asking for {@link OfRow}, which takes far longer where the optimizing compiler is off. */
    static boolean isOfRow(Change change) {
        return change instanceof Update || change instanceof Insert || change instanceof Delete;
    }

    /** A change to one row. */
    sealed interface OfRow extends Change {
        Layout layout();

        /** A row that holds the identity under which the changed row is found, or the inserted row. */
        Row subject();

        @Override
        default Name table() {
            return layout().table();
        }
    }

    record Insert(Layout layout, Row row) implements OfRow {
        @Override
        public Row subject() {
            return row;
        }
    }

    /** An update. The old row is absent when the identity didn't change and the log didn't keep more. */
    record Update(Layout layout, @Nullable Row before, Row after) implements OfRow {
        @Override
        public Row subject() {
            return before == null ? after : before;
        }
    }

    record Delete(Layout layout, Row before) implements OfRow {
        @Override
        public Row subject() {
            return before;
        }
    }

    record Truncate(Name table) implements Change {}

    /**
     * A row that others refer to was deleted, or with {@code after} got another key, and the log doesn't show what became of
     * them. Its rows hold only the columns that are referred to.
     */
    record Cascade(Layout layout, Row before, @Nullable Row after) implements Change {
        @Override
        public List<Name> reached() {
            Set<Reference> followed = new LinkedHashSet<>();
            follow(table(), after == null, followed, new HashSet<>());
            return followed.stream().map(Reference::child).distinct().toList();
        }

        private void follow(Name parent, boolean deleted, Set<Reference> followed, Set<Map.Entry<Name, Boolean>> seen) {
            if (seen.add(Map.entry(parent, deleted))) {
                for (Reference reference : layout.references()) {
                    Reference.Action action = deleted ? reference.onDelete() : reference.onUpdate();
                    if (reference.parent().equals(parent) && action != Reference.Action.NONE) {
                        followed.add(reference);
                        follow(reference.child(), deleted && action == Reference.Action.CASCADE, followed, seen);
                    }
                }
            }
        }

        @Override
        public Name table() {
            return layout.table();
        }
    }

    /** The log lacks changes to the table, for a cause that the user must mend. */
    record Gap(Name table, String cause) implements Change {}

    /** The log may lack changes to the table, and nobody is at fault: it is to be copied again. */
    record Stale(Name table, String cause) implements Change {}

    /** A change to what a table is. */
    sealed interface OfSchema extends Change {}

    record Altered(Alteration alteration) implements OfSchema {
        @Override
        public Name table() {
            return alteration.after().name();
        }
    }

    /** The name no longer leads to the table, though another table may have taken it. */
    record Dropped(Name table, @Nullable Name renamedTo) implements OfSchema {}
}
