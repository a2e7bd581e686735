package dev.offprint.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.Json;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Layout;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * The layouts that batches refer to, each kept once in the catalog under a digest of itself. A batch so describes its
 * own tables however the schema has changed since, and one that holds a single small transaction stays small.
 */
public final class Layouts {
    private final Catalog catalog;
    private final Map<String, Layout> byId = new HashMap<>();
    private final Map<Layout, String> ids = new HashMap<>();
    private final Map<String, String> unsaved = new HashMap<>();

    public Layouts(Catalog catalog) {
        this.catalog = catalog.under("layout/");
    }

    /** A batch that names it must wait for {@link #save}. */
    synchronized String idOf(Layout layout) {
        String id = ids.get(layout);
        if (id == null) {
            String body = Json.write(layout);
            id = UUID.nameUUIDFromBytes(body.getBytes(UTF_8)).toString();
            if (catalog.document(id).isEmpty()) {
                unsaved.put(id, body);
            }
            ids.put(layout, id);
            byId.putIfAbsent(id, layout);
        }
        return id;
    }

    /** Makes the new layouts durable together: one by one, a batch of many tables would wait as often for the disk. */
    synchronized void save() {
        if (!unsaved.isEmpty()) {
            catalog.addAll(unsaved);
            unsaved.clear();
        }
    }

    /** Always the same object for an id, so that looking it up never compares its fields. */
    synchronized Layout get(String id) {
        Layout layout = byId.get(id);
        if (layout == null) {
            layout = catalog.document(id)
                    .map(document -> Json.read(document.body(), Layout.class))
                    .orElseThrow(() -> ReplicationException.stop("the store is damaged: it lacks the layout " + id));
            byId.put(id, layout);
        }
        return layout;
    }
}
