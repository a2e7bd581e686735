package dev.offprint.core.store;

import dev.offprint.core.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Records of one type in the catalog, by name. */
public final class Shelf<T> {
    private final Catalog catalog;
    private final Class<T> type;

    Shelf(Catalog catalog, Class<T> type) {
        this.catalog = catalog;
        this.type = type;
    }

    public Optional<T> get(String name) {
        return catalog.document(name).map(this::read);
    }

    public Map<String, T> all() {
        Map<String, T> all = new LinkedHashMap<>();
        catalog.documents("").forEach(document -> all.put(document.key(), read(document)));
        return all;
    }

    public List<String> names() {
        return catalog.documents("").stream().map(Catalog.Document::key).toList();
    }

    public void put(String name, T value) {
        update(name, old -> value);
    }

    /** Replaces a record with one computed from it, again if another writer came between. */
    public void update(String name, Function<Optional<T>, T> change) {
        while (true) {
            Optional<Catalog.Document> old = catalog.document(name);
            String body = Json.write(change.apply(old.map(this::read)));
            if (old.filter(document -> document.body().equals(body)).isPresent()
                    || catalog.compareAndSet(
                            name, old.map(Catalog.Document::version).orElse(0L), body)) {
                return;
            }
        }
    }

    /** As it is now, for {@link #replace}. */
    public Optional<Catalog.Document> document(String name) {
        return catalog.document(name);
    }

    /** Does nothing if the record has been changed or removed since. */
    public void replace(Catalog.Document old, T value) {
        String body = Json.write(value);
        if (!old.body().equals(body)) {
            catalog.compareAndSet(old.key(), old.version(), body);
        }
    }

    public void remove(String name) {
        catalog.remove(name);
    }

    private T read(Catalog.Document document) {
        return Json.read(document.body(), type);
    }
}
