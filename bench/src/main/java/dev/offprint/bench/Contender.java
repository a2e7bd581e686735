package dev.offprint.bench;

import java.time.Duration;
import java.util.List;

/** One way to replicate, for one turn. It subscribes before the backlog is written, and drains it alone. */
interface Contender {
    /** Its databases on the subscriber. */
    List<String> databases();

    /** Subscribes, with the publisher's rows so far unless the snapshot is what is timed. */
    void prepare();

    /** Replicates all that is committed, and returns how long that took. */
    Duration drain();

    /** Starts replicating in the background. */
    void start();

    void stop();
}
