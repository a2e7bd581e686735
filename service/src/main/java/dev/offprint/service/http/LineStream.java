package dev.offprint.service.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.service.access.Denial;
import dev.offprint.service.operations.Operation;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.jspecify.annotations.Nullable;

/**
 * Sends an answer of lines as they come. An empty line says only that the connection lives. A failure after the first
 * line breaks the connection unless a line can say so, so that no client takes a part for the whole.
 */
final class LineStream {
    private static final Duration FLUSH_EVERY = Duration.ofMillis(100);
    private static final int FLUSHES_PER_BEAT = 20;

    private final Context context;
    private final Lifetime lifetime;
    private @Nullable OutputStream out;
    private boolean unsent;

    /** It ends the lifetime when the client has gone. */
    LineStream(Context context, Lifetime lifetime) {
        this.context = context;
        this.lifetime = lifetime;
    }

    void send(Operation.Lines lines, BooleanSupplier stillAllowed) throws IOException {
        Lifetime sending = lifetime.child();
        CompletableFuture<Void> flusher = Threads.start("lines", () -> flush(stillAllowed, sending))
                .whenComplete((done, thrown) -> {
                    if (thrown != null) {
                        lifetime.close();
                    }
                });
        try {
            try (sending) {
                lines.each(this::write);
            } finally {
                Threads.awaitEnd(flusher);
            }
            lifetime.check();
            open().flush();
        } catch (RuntimeException e) {
            if (out == null) {
                throw e;
            }
            Optional<String> last = e instanceof ReplicationException known && !lifetime.hasEnded()
                    ? lines.failure(known)
                    : Optional.empty();
            if (last.isPresent()) {
                write(last.get());
                push();
                return;
            }
            ServletContextRequest.getServletContextRequest(context.req())
                    .getServletChannel()
                    .abort(e);
        }
    }

    private void flush(BooleanSupplier stillAllowed, Lifetime sending) {
        for (long round = 1; sending.sleep(FLUSH_EVERY); round++) {
            if (round % FLUSHES_PER_BEAT == 0) {
                if (!stillAllowed.getAsBoolean()) {
                    throw Denial.forbidden("the login has changed");
                }
                write("");
            }
            push();
        }
    }

    private synchronized void write(String line) {
        try {
            open().write((line + "\n").getBytes(UTF_8));
            unsent = true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void push() {
        try {
            if (unsent) {
                open().flush();
                unsent = false;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized OutputStream open() throws IOException {
        if (out == null) {
            context.contentType(Api.LINES);
            out = context.res().getOutputStream();
        }
        return out;
    }
}
