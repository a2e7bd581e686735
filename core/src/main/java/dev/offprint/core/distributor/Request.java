package dev.offprint.core.distributor;

/**
 * Something that only the store's owner can do.
 *
 * @param force for a drop: go on although a server can't be reached
 */
public record Request(Verb verb, String subscription, boolean force) {
    public enum Verb {
        PAUSE,
        RESUME,
        REINITIALIZE,
        DROP,
        DROP_ALL,
        /** Answered once the subscription has all that was committed before. */
        CATCH_UP
    }

    public static Request to(Verb verb, String subscription) {
        return new Request(verb, subscription, false);
    }
}
