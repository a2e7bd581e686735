package dev.offprint.postgres.publisher;

import dev.offprint.core.Ids;
import dev.offprint.core.model.Table;
import dev.offprint.postgres.catalog.Relation;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A captured table, as it was last looked at.
 *
 * @param describer the {@link Describer#state} then; empty if the table's changes aren't described
 * @param oldRows whether a filter needs its whole old rows
 * @param former partitions that it no longer has, whose rows the log may still hold
 * @param markers those that the log may still give, oldest first
 */
record Watched(
        Relation relation,
        Table description,
        String describer,
        boolean oldRows,
        List<Long> former,
        List<Marker> markers) {
    String key() {
        return Ids.of(relation.name().schema(), relation.name().name(), Long.toString(relation.oid()));
    }

    /** Itself, and whatever holds or held its rows. */
    Stream<Long> members() {
        return Stream.of(Stream.of(relation.oid()), relation.leaves().stream().map(Relation.Leaf::oid), former.stream())
                .flatMap(oids -> oids)
                .distinct();
    }

    /** Whether its name no longer leads to it. */
    boolean isRetired() {
        return retiredAt() != Long.MAX_VALUE;
    }

    long retiredAt() {
        Marker last = markers.isEmpty() ? null : markers.get(markers.size() - 1);
        return last != null && last.difference() instanceof Marker.Gone ? last.place() : Long.MAX_VALUE;
    }

    /** The last marker after a commit that makes its rows suspect. */
    Optional<Marker> loss(long commit) {
        return markers.stream()
                .filter(marker -> marker.place() > commit && marker.difference() instanceof Marker.Lost)
                .reduce((first, second) -> second);
    }

    Optional<Marker> next(long commit) {
        return markers.stream().filter(marker -> marker.place() > commit).findFirst();
    }

    /** The columns that it has had, the present ones last. The log may still hold values of a type that has been dropped. */
    List<Relation.Attribute> attributes() {
        return Stream.concat(
                        markers.stream().flatMap(marker -> marker.before().stream()), relation.attributes().stream())
                .toList();
    }

    Watched seenAs(Relation now, Table described, String state) {
        return new Watched(now, described, state, oldRows, former, markers);
    }

    Watched marked(Marker marker) {
        return new Watched(
                relation,
                description,
                describer,
                oldRows,
                members().toList(),
                Stream.concat(markers.stream(), Stream.of(marker)).toList());
    }

    Watched withMarkers(UnaryOperator<Marker> change) {
        return new Watched(
                relation,
                description,
                describer,
                oldRows,
                former,
                markers.stream().map(change).toList());
    }

    Watched unmarked() {
        return new Watched(relation, description, describer, oldRows, List.of(), List.of());
    }

    Watched withOldRows() {
        return new Watched(relation, description, describer, true, former, markers);
    }
}
