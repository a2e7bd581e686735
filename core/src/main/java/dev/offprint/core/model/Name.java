package dev.offprint.core.model;

/** The name of a table or type. The schema is empty for the server's default one. */
public record Name(String schema, String name) {
    public static Name of(String name) {
        return new Name("", name);
    }

    public boolean inDefaultSchema() {
        return schema.isEmpty();
    }

    @Override
    public String toString() {
        return inDefaultSchema() ? name : schema + "." + name;
    }
}
