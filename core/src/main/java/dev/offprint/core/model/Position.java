package dev.offprint.core.model;

/**
 * A publisher's identity and a commit's place in its log.
 *
 * @param publisher what tells the publisher from any other database
 * @param epoch names one unbroken reading of its log, because a restored publisher uses the same places again
 * @param place grows with each commit
 */
public record Position(String publisher, String epoch, long place) {
    public Position at(long other) {
        return new Position(publisher, epoch, other);
    }

    public boolean isInLogOf(Position other) {
        return publisher.equals(other.publisher) && epoch.equals(other.epoch);
    }

    /** A place as messages and reports show it. */
    public static String format(long place) {
        return "%X/%X".formatted(place >>> 32, place & 0xffffffffL);
    }
}
