package dev.offprint.core.store;

import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The documents of a catalog under one prefix, known by the rest of their keys. */
record CatalogSection(Catalog whole, String prefix) implements Catalog {
    @Override
    public Optional<Document> document(String key) {
        return whole.document(prefix + key).map(this::shortened);
    }

    @Override
    public List<Document> documents(String start) {
        return whole.documents(prefix + start).stream().map(this::shortened).toList();
    }

    @Override
    public boolean compareAndSet(String key, long version, String body) {
        return whole.compareAndSet(prefix + key, version, body);
    }

    @Override
    public void addAll(Map<String, String> bodies) {
        whole.addAll(bodies.entrySet().stream().collect(toMap(entry -> prefix + entry.getKey(), Map.Entry::getValue)));
    }

    @Override
    public void remove(String key) {
        whole.remove(prefix + key);
    }

    private Document shortened(Document document) {
        return new Document(document.key().substring(prefix.length()), document.version(), document.body());
    }
}
