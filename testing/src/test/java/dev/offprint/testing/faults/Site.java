package dev.offprint.testing.faults;

import dev.offprint.testing.Db;
import dev.offprint.testing.Proxy;
import java.util.Map;

/** A publisher or a subscriber of its own, and what can be done to it. */
interface Site extends AutoCloseable {
    /** Its entry under {@code servers}. */
    Map<String, Object> server();

    Auditor auditor(Books books, String subscription);

    /** What its operator does after a stop, before {@code reinitialize}. */
    default void mend() {}

    @Override
    void close();

    /** One with processes, which Offprint reaches through a proxy. */
    interface Served extends Site {
        Proxy link();

        /** The one that the others descend from. */
        ProcessHandle process();

        void killAndRestart();
    }

    /** One with tables. */
    interface Database extends Site {
        /** As its users reach it, past the proxy. */
        Db db();

        /** Running the result puts it back as it was. */
        Runnable backup();

        @Override
        default Auditor auditor(Books books, String subscription) {
            return new RowAuditor(books, db());
        }
    }

    /** One that publishes. */
    interface Logged extends Database {
        /** Removes its log, while nobody reads that. */
        void purge();
    }

    /** One that can have a standby. */
    interface Primary extends Logged, Served {
        /**
         * Starts a standby. Running the result kills the primary and promotes the standby, which then takes its address.
         *
         * @param prepared whether the standby has what a log reader needs to go on there
         */
        Runnable standby(boolean prepared);
    }
}
