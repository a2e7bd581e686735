package dev.offprint.core.distributor;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Carries requests from other processes to the store's owner, and its answers back, through the catalog. */
public final class Mailbox {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration EXPIRY = Duration.ofSeconds(10);

    /** The sender renews it while it waits, so that the request of a sender that died isn't carried out later. */
    record Letter(Request request, long renewedMillis) {}

    record Answer(List<String> lines, ReplicationException.@Nullable Kind failure, long writtenMillis) {}

    /** A letter that is being served. Its renewals are timed here, since the wall clock may be set meanwhile. */
    private record Opened(Lifetime wanted, long renewedMillis, long seenNanos) {}

    private final Shelf<Letter> letters;
    private final Shelf<Answer> answers;
    private final Map<String, Opened> opened = new HashMap<>();

    public Mailbox(Catalog catalog) {
        letters = catalog.shelf("request/", Letter.class);
        answers = catalog.shelf("answer/", Answer.class);
    }

    /** Sends a request and waits for its answer. Empty if the store lost its owner first. */
    public Optional<List<String>> ask(Request request, BooleanSupplier owned, Lifetime lifetime) {
        String id = Ids.random();
        try {
            for (long renewed = System.nanoTime() - EXPIRY.toNanos(); lifetime.sleep(POLL); ) {
                boolean hasOwner = owned.getAsBoolean();
                Answer answer = answers.get(id).orElse(null);
                if (answer != null && answer.failure() != null) {
                    throw new ReplicationException(answer.failure(), String.join("\n", answer.lines()), null);
                }
                if (answer != null || !hasOwner) {
                    return Optional.ofNullable(answer).map(Answer::lines);
                }
                if (System.nanoTime() - renewed > EXPIRY.toNanos() / 4) {
                    renewed = System.nanoTime();
                    letters.put(id, new Letter(request, System.currentTimeMillis()));
                }
            }
            throw ReplicationException.stop("interrupted");
        } finally {
            letters.remove(id);
            answers.remove(id);
        }
    }

    /**
     * Hands each new request that this process takes to the handler, with a lifetime that ends when its sender has gone.
     * The handler's result is the answer, unless that lifetime has ended by then.
     */
    void serve(Predicate<Request> takes, BiFunction<Request, Lifetime, CompletableFuture<List<String>>> handler) {
        long oldest = System.currentTimeMillis() - EXPIRY.toMillis();
        long now = System.nanoTime();
        Map<String, Letter> waiting = letters.all();
        Set.copyOf(opened.keySet()).stream()
                .filter(id -> !waiting.containsKey(id)
                        || requireNonNull(opened.get(id)).wanted().hasEnded())
                .forEach(id -> requireNonNull(opened.remove(id)).wanted().close());
        waiting.forEach((id, letter) -> {
            Opened known = opened.get(id);
            if (known != null && known.renewedMillis() != letter.renewedMillis()) {
                opened.put(id, new Opened(known.wanted(), letter.renewedMillis(), System.nanoTime()));
            } else if (known == null ? letter.renewedMillis() < oldest : now - known.seenNanos() > EXPIRY.toNanos()) {
                letters.remove(id);
            } else if (known == null && answers.get(id).isEmpty() && takes.test(letter.request())) {
                Lifetime wanted = new Lifetime();
                opened.put(id, new Opened(wanted, letter.renewedMillis(), System.nanoTime()));
                var unused = CompletableFuture.completedFuture(letter.request())
                        .thenCompose(request -> handler.apply(request, wanted))
                        .whenComplete((lines, thrown) -> reply(id, answer(lines, thrown), wanted));
            }
        });
        answers.all().forEach((id, answer) -> {
            if (answer.writtenMillis() < oldest && !waiting.containsKey(id)) {
                answers.remove(id);
            }
        });
    }

    private void reply(String id, Answer answer, Lifetime wanted) {
        try {
            if (!wanted.hasEnded()) {
                answers.put(id, answer);
            }
        } catch (ReplicationException e) {
            // The request is then served again, here or by another node.
            wanted.close();
        }
    }

    private static Answer answer(List<String> lines, @Nullable Throwable thrown) {
        if (thrown == null) {
            return new Answer(lines, null, System.currentTimeMillis());
        }
        ReplicationException failure = ReplicationException.of(thrown);
        return new Answer(List.of(failure.message()), failure.kind(), System.currentTimeMillis());
    }
}
