package dev.offprint.core.distributor;

import dev.offprint.core.validate.Verdict;
import java.util.EnumSet;
import java.util.List;

/**
 * Something that only the store's owner can do.
 *
 * @param subject a subscription or, for reading a log or cleaning up only that, its publisher
 * @param objects for reinitializing, dropping or validating, only these articles, where none means all; for a skip, the transaction
 * @param force for a drop, go on although a server can't be reached; for a validation, the tables are known to be still
 */
public record Request(Verb verb, String subject, List<String> objects, boolean force) {
    public enum Verb {
        PAUSE,
        RESUME,
        REINITIALIZE,
        DROP,
        DROP_ALL,
        /** Drops one that has just left the configuration, if it was ever set up. */
        FORGET,
        /** A puller's: has its subscription begin anew, with its tables still captured. */
        RELEASE_LOG,
        SNAPSHOT_DONE,
        SKIP,
        /** Answered once the schema change that waited has been made. */
        APPLY_DDL,
        /** Answered with a {@link Verdict} as JSON. */
        VALIDATE,
        /** The same, once what differs has been mended. */
        REPAIR,
        /** Answered once the subscription has new rows. */
        REFRESH,
        /** Answered once the subscription has all that was committed before. */
        CATCH_UP,
        /** The same, with no regard for its schedules. */
        SYNC,
        /** Between nodes: answered once a lent agent, the first object, has all up to a place, the second. */
        ARRIVE,
        READ_LOG,
        DISTRIBUTE,
        SNAPSHOT,
        CLEAN_UP;

        boolean stopsAgents() {
            return EnumSet.of(PAUSE, RESUME, REINITIALIZE, DROP, DROP_ALL, FORGET, SNAPSHOT_DONE, SKIP)
                    .contains(this);
        }
    }

    public static Request to(Verb verb, String subject) {
        return new Request(verb, subject, List.of(), false);
    }
}
