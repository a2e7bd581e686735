package dev.offprint.core;

import java.util.concurrent.CompletableFuture;

/** Starts the threads that agents work on. */
public final class Threads {
    private Threads() {}

    /** Runs work on a new daemon thread. The result completes when the work has ended, however it did. */
    public static CompletableFuture<Void> start(String name, Runnable work) {
        return CompletableFuture.runAsync(work, task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            thread.start();
        });
    }

    /** Waits for work to end, whose outcome is known by other means. */
    public static void awaitEnd(CompletableFuture<?> work) {
        work.handle((result, failure) -> true).join();
    }
}
