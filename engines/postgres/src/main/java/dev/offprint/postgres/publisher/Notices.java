package dev.offprint.postgres.publisher;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Json;
import dev.offprint.core.model.Alteration;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Control;
import dev.offprint.postgres.catalog.Description;
import dev.offprint.postgres.catalog.TypeCatalog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns the {@link Describer}'s notices into changes, for one reading of the log. */
final class Notices {
    private final SchemaWatch watch;
    private final Control control;
    private final Consumer<Change> changes;

    /** The tables that are being rewritten, until their descriptions come. */
    private final Map<String, Notice.Kind> rewrites = new HashMap<>();

    private @Nullable String secret;
    private int transaction;

    Notices(SchemaWatch watch, Control control, Consumer<Change> changes) {
        this.watch = watch;
        this.control = control;
        this.changes = changes;
    }

    void beginTransaction(int number) {
        transaction = number;
        if (!rewrites.isEmpty()) {
            rewrites.clear();
        }
    }

    void accept(String message, long commit) {
        if (message.isEmpty()) {
            return;
        } else if (secret == null || !message.startsWith(secret)) {
            secret = control.get(Describer::secret).orElse(null);
        }
        if (secret == null || !message.startsWith(secret)) {
            return;
        }
        Notice notice = Json.readWhole(message.substring(secret.length()), Notice.class);
        boolean known = !watch.tablesOf(notice.table()).isEmpty();
        if (known || notice.kind() == Notice.Kind.REWRITTEN || notice.kind() == Notice.Kind.CONVERTED) {
            watch.tablesOf(notice.table(), transaction).stream()
                    .filter(table -> commit < table.retiredAt())
                    .forEach(table -> accept(notice, table, commit));
        }
    }

    private void accept(Notice notice, Watched table, long commit) {
        Name name = table.relation().name();
        Description description = notice.description();
        boolean own = notice.table() == table.relation().oid();
        if (notice.kind() == Notice.Kind.REWRITTEN || notice.kind() == Notice.Kind.CONVERTED) {
            rewrites.merge(table.key(), notice.kind(), (one, other) -> one == Notice.Kind.CONVERTED ? one : other);
        } else if (own && notice.kind() == Notice.Kind.DROPPED) {
            changes.accept(new Change.Dropped(name, null));
        } else if (own && description != null && !description.tableName().equals(name)) {
            changes.accept(new Change.Dropped(name, description.tableName()));
        } else if (own && notice.kind() == Notice.Kind.UNKNOWN) {
            changes.accept(new Change.Stale(name, "it was altered at a moment when it couldn't be described"));
        } else {
            if (own && description != null) {
                changes.accept(new Change.Altered(alteration(description, table, rewrites.remove(table.key()))));
            }
            // Partitions come and go with no word of which, so the catalog is asked.
            table.loss(commit).ifPresent(marker -> changes.accept(marker.change(name)));
        }
    }

    private Alteration alteration(Description description, Watched table, Notice.@Nullable Kind rewrite) {
        Table after = control.get(sql -> {
            TypeCatalog types = new TypeCatalog(sql).knowing(description.enums(), table.attributes());
            return description.table(column -> types.type(column.type(), column.modifier()));
        });
        List<Description.Attribute> touched = description.columns().stream()
                .filter(Description.Attribute::touched)
                .toList();
        // A rewrite puts the values of an added column into the rows, and the catalog forgets them.
        return new Alteration(
                after,
                new Alteration.ByNumber(),
                rewrite != null
                        ? Map.of()
                        : touched.stream().collect(toMap(Description.Attribute::name, Description.Attribute::fill)),
                rewrite == Notice.Kind.CONVERTED
                        ? touched.stream().map(Description.Attribute::name).collect(toSet())
                        : Set.of());
    }
}
