package dev.offprint.core.distributor;

import dev.offprint.core.Lifetime;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What a process has of the store's work: all of it, or its share as a node of a cluster. For one thread at a time. */
sealed interface Role permits Role.Alone, Clustering {
    /** Takes up the work, for a process that stays. */
    void begin();

    /** It is called at each tick. */
    void review();

    /** Waits for the end of all work that this process no longer has. */
    void shed();

    /** Whether a request is for this process, and can be served now. */
    boolean takes(Request request);

    CompletableFuture<List<String>> serve(Request request, Lifetime wanted);

    /** It has all the work, for as long as it lives. */
    record Alone(Agents agents, Serving serving) implements Role {
        @Override
        public void begin() {
            agents.outlets().expect(publisher -> true);
        }

        @Override
        public void review() {}

        @Override
        public void shed() {}

        @Override
        public boolean takes(Request request) {
            return true;
        }

        @Override
        public CompletableFuture<List<String>> serve(Request request, Lifetime wanted) {
            return serving.serve(request, wanted);
        }
    }
}
