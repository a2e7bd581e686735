package dev.offprint.service.operations;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.offprint.core.ReplicationException;
import dev.offprint.service.access.Role;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One thing that can be asked for. Its input is a record, whose components come from the path, and from the query or a
 * JSON body; one that is an {@link ObjectNode} takes the whole body.
 *
 * @param least the role that may ask at all; its handler checks the rest with {@link Call#rights}
 * @param action for one that changes something, what the audit trail is to say of an input
 */
public record Operation<I extends Record, O>(
        Method method,
        String path,
        String summary,
        Role least,
        Class<I> input,
        TypeReference<O> output,
        @Nullable Function<I, String> action,
        BiFunction<Call, I, O> handler) {

    public enum Method {
        GET,
        POST,
        PUT,
        DELETE
    }

    /** The input of one that needs none. */
    public record Nothing() {}

    public record Named(String name) {}

    /** What was done, for people. */
    public record Done(List<String> lines) {
        public static Done of(String line) {
            return new Done(List.of(line));
        }
    }

    /** An answer of any length. The work is done as it is asked for, and may still fail. */
    public interface Lines {
        void each(Consumer<String> line);

        /** The line that reports a failure once it is too late for a status. Without one, the connection is broken. */
        default Optional<String> failure(ReplicationException cause) {
            return Optional.empty();
        }
    }

    public static final TypeReference<Done> DONE = new TypeReference<>() {};
    public static final TypeReference<Lines> LINES = new TypeReference<>() {};

    public static <I extends Record, O> Operation<I, O> reading(
            String path,
            String summary,
            Role least,
            Class<I> input,
            TypeReference<O> output,
            BiFunction<Call, I, O> handler) {
        return new Operation<>(Method.GET, path, summary, least, input, output, null, handler);
    }

    /** One that changes nothing, and takes a body or long. */
    public static <I extends Record, O> Operation<I, O> asking(
            String path,
            String summary,
            Role least,
            Class<I> input,
            TypeReference<O> output,
            BiFunction<Call, I, O> handler) {
        return new Operation<>(Method.POST, path, summary, least, input, output, null, handler);
    }

    public static <I extends Record, O> Operation<I, O> changing(
            Method method,
            String path,
            String summary,
            Role least,
            Class<I> input,
            TypeReference<O> output,
            Function<I, String> action,
            BiFunction<Call, I, O> handler) {
        return new Operation<>(method, path, summary, least, input, output, action, handler);
    }

    public boolean streams() {
        return output.getType().equals(Lines.class);
    }

    public boolean takesBody() {
        return method == Method.POST || method == Method.PUT;
    }

    /** How many to list. */
    static int limit(@Nullable Integer given, int usual, int most) {
        int limit = requireNonNullElse(given, usual);
        if (limit < 1 || limit > most) {
            throw ReplicationException.usage("the limit must be from 1 to " + most);
        }
        return limit;
    }

    /** For the audit trail: the names, if there are any. */
    static String only(List<String> names) {
        return names.isEmpty() ? "" : " (" + String.join(", ", names) + ")";
    }
}
