package dev.offprint.core.store;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Versioned documents by key. A write is durable on return, and other processes see writes in the order in which they were made. Safe for any thread. */
public interface Catalog {
    record Document(String key, long version, String body) {}

    Optional<Document> document(String key);

    /** The documents whose keys start with the prefix, in the keys' order. */
    List<Document> documents(String prefix);

    /** Writes a document only if it is still at the version, which is 0 for one that doesn't exist. */
    boolean compareAndSet(String key, long version, String body);

    /** Writes those of some documents, given by key, that don't exist. A store may make them durable all at once. */
    default void addAll(Map<String, String> bodies) {
        bodies.forEach((key, body) -> compareAndSet(key, 0, body));
    }

    void remove(String key);

    /** The part of this catalog whose keys start with the prefix. */
    default Catalog under(String prefix) {
        return new CatalogSection(this, prefix);
    }

    /** The records of one type that are kept under a prefix. */
    default <T> Shelf<T> shelf(String prefix, Class<T> type) {
        return new Shelf<>(under(prefix), type);
    }
}
