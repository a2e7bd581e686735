package dev.offprint.core.store.embedded;

import dev.offprint.core.store.Catalog;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The catalog as a table of the store's file. */
record EmbeddedCatalog(Database reader, Database writer) implements Catalog {
    private static final String SELECT = "select key, version, body from document where ";

    @Override
    public Optional<Document> document(String key) {
        return reader.first(SELECT + "key = ?", EmbeddedCatalog::read, key);
    }

    @Override
    public List<Document> documents(String prefix) {
        String beyond = prefix + Character.toString(Character.MAX_CODE_POINT);
        return reader.list(SELECT + "key >= ? and key < ? order by key", EmbeddedCatalog::read, prefix, beyond);
    }

    @Override
    public boolean compareAndSet(String key, long version, String body) {
        int written = version == 0
                ? writer.update("insert or ignore into document values (?, 1, ?)", key, body)
                : writer.update(
                        "update document set version = version + 1, body = ? where key = ? and version = ?",
                        body,
                        key,
                        version);
        return written == 1;
    }

    @Override
    public void addAll(Map<String, String> bodies) {
        writer.transaction(() -> Catalog.super.addAll(bodies));
    }

    @Override
    public void remove(String key) {
        writer.update("delete from document where key = ?", key);
    }

    private static Document read(ResultSet row) throws SQLException {
        return new Document(row.getString(1), row.getLong(2), row.getString(3));
    }
}
