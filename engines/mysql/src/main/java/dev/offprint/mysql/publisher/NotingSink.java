package dev.offprint.mysql.publisher;

import dev.offprint.core.Lifetime;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.LogSink;
import dev.offprint.core.model.Change;
import java.util.List;
import java.util.function.Supplier;

/** Keeps nothing of a log. It ends the reading at the first change, or at a place. */
record NotingSink(long end, Runnable changed, Lifetime reading) implements LogSink {
    @Override
    public void change(Change change) {
        changed.run();
        reading.close();
    }

    @Override
    public void commit(long place, long committedMicros) {
        progress(place);
    }

    @Override
    public void progress(long place) {
        if (place >= end) {
            reading.close();
        }
    }

    @Override
    public long durable() {
        return 0;
    }

    @Override
    public void start(Capture.Bounds bounds, Supplier<String> bookmarks) {}

    @Override
    public void route(List<String> servers) {}

    @Override
    public void rollback() {}

    @Override
    public void idle() {}
}
