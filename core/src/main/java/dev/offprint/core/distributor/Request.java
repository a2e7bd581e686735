package dev.offprint.core.distributor;

import java.util.List;

/**
 * Something that only the store's owner can do.
 *
 * @param articles for reinitializing or dropping: only these; none means all
 * @param force for a drop: go on although a server can't be reached
 */
public record Request(Verb verb, String subscription, List<String> articles, boolean force) {
    public enum Verb {
        PAUSE,
        RESUME,
        REINITIALIZE,
        DROP,
        DROP_ALL,
        SNAPSHOT_DONE,
        /** Answered once the subscription has new rows. */
        REFRESH,
        /** Answered once the subscription has all that was committed before. */
        CATCH_UP
    }

    public static Request to(Verb verb, String subscription) {
        return new Request(verb, subscription, List.of(), false);
    }
}
