package dev.offprint.linked.avatica;

import java.util.function.Supplier;

/** Gives a request that is sent again the outcome that it had, since the driver repeats by itself what got no answer. */
final class Once<T> {
    private String last = "";
    private Supplier<T> outcome = () -> {
        throw new IllegalStateException("nothing was asked");
    };

    /** @param request the same only for one that is sent again; empty if that can't be told */
    T answer(String request, Supplier<T> work) {
        if (request.isEmpty()) {
            return work.get();
        }
        if (!request.equals(last)) {
            last = request;
            try {
                T result = work.get();
                outcome = () -> result;
            } catch (RuntimeException | Error thrown) {
                outcome = () -> {
                    throw thrown;
                };
            }
        }
        return outcome.get();
    }
}
