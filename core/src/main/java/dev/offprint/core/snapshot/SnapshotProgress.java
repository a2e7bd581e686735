package dev.offprint.core.snapshot;

/** Hears how far a snapshot is. Called from several threads. */
public interface SnapshotProgress {
    SnapshotProgress NONE = (subscriber, estimatedRows) -> new Meter() {
        @Override
        public void loaded(long rows) {}

        @Override
        public void close() {}
    };

    int ROWS_PER_STEP = 1000;

    interface Meter extends AutoCloseable {
        void loaded(long rows);

        @Override
        void close();
    }

    Meter begin(String subscriber, long estimatedRows);
}
