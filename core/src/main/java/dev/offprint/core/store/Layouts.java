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
    private final Shelf<Layout> shelf;
    private final Map<String, Layout> byId = new HashMap<>();
    private final Map<Layout, String> ids = new HashMap<>();

    public Layouts(Catalog catalog) {
        shelf = catalog.shelf("layout/", Layout.class);
    }

    /** The layout is durable on return, and so before any batch that names it. */
    synchronized String idOf(Layout layout) {
        String id = ids.get(layout);
        if (id == null) {
            id = UUID.nameUUIDFromBytes(Json.write(layout).getBytes(UTF_8)).toString();
            shelf.put(id, layout);
            ids.put(layout, id);
        }
        return id;
    }

    /** Always the same object for an id, so that looking it up never compares its fields. */
    synchronized Layout get(String id) {
        Layout layout = byId.get(id);
        if (layout == null) {
            layout = shelf.get(id)
                    .orElseThrow(() -> ReplicationException.stop("the store is damaged: it lacks the layout " + id));
            byId.put(id, layout);
        }
        return layout;
    }
}
