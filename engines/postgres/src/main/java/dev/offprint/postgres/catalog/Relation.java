package dev.offprint.postgres.catalog;

import static java.util.stream.Collectors.toMap;

import dev.offprint.core.model.Name;
import dev.offprint.core.model.Type;
import dev.offprint.postgres.connect.Quoting;
import java.util.List;
import java.util.Map;

/**
 * A published table as the catalog has it, with all that decides whether its log can be trusted.
 *
 * @param identity as in {@link Leaf}; on a partitioned table it only says what new partitions are to get
 * @param numbered how many columns it has ever had
 * @param rules changes with its nullability, collations and indexes
 * @param keys the column lists that tell its rows apart at every moment, the best first
 * @param leaves the tables that hold its rows: itself, or its partitions
 */
public record Relation(
        long oid,
        Name name,
        boolean partitioned,
        boolean partition,
        int numbered,
        String rules,
        String identity,
        List<Attribute> attributes,
        List<List<String>> keys,
        List<Leaf> leaves) {
    /** A column. {@code generated} is empty, or {@code s} for stored and {@code v} for virtual. */
    public record Attribute(int number, String name, long typeOid, int modifier, Type type, String generated) {}

    /**
     * A table that holds rows.
     *
     * @param logged whether its changes reach the log
     * @param file changes whenever its rows are written anew
     * @param columnVersions changes whenever one of its columns is altered
     * @param identity its replica identity: {@code d}efault, {@code n}othing, {@code f}ull or {@code i}ndex
     * @param identityColumns what the log holds of an old row, unless the identity is full
     * @param primaryKey empty if it has none that could be a replica identity
     * @param memberships the entries of Offprint's publication that cover it
     * @param bornAsPartition whether it and all above it were created as partitions, and it was never written anew
     * @param attachments the transactions that linked it to the root, level by level
     * @param publicationVersion changes whenever the publication's options do
     * @param listed whether it has an entry of its own in the publication, or can't be given one
     */
    public record Leaf(
            long oid,
            Name name,
            boolean logged,
            long file,
            String columnVersions,
            String identity,
            List<String> identityColumns,
            List<String> primaryKey,
            List<Long> memberships,
            boolean bornAsPartition,
            String attachments,
            String publicationVersion,
            boolean listed) {
        /** Whether the log holds enough of an old row to find it by a key, or without one by all its values. */
        public boolean identifies(List<String> key) {
            return identity.equals("f") || (!key.isEmpty() && identityColumns.containsAll(key));
        }
    }

    public List<String> key() {
        return keys.isEmpty() ? List.of() : keys.get(0);
    }

    /** The table in a statement that must not reach the tables that inherit from it. */
    public String only() {
        return (partitioned ? "" : "only ") + Quoting.qualified(name);
    }

    public Relation heldBy(List<Leaf> others) {
        return new Relation(oid, name, partitioned, partition, numbered, rules, identity, attributes, keys, others);
    }

    /** Whether it has the same description as the other. */
    public boolean isDefinedLike(Relation other) {
        return name.equals(other.name)
                && attributes.equals(other.attributes)
                && numbered == other.numbered
                && rules.equals(other.rules)
                && keys.equals(other.keys);
    }

    /** Whether a snapshot that saw this would still find the same rows in the other. */
    public boolean holdsRowsLike(Relation other) {
        return name.equals(other.name) && attributes.equals(other.attributes) && files().equals(other.files());
    }

    private Map<Long, Long> files() {
        return leaves.stream().collect(toMap(Leaf::oid, Leaf::file));
    }
}
