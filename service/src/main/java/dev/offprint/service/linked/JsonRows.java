package dev.offprint.service.linked;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.offprint.core.Json;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.linked.Heading;
import dev.offprint.linked.Outcome;
import dev.offprint.linked.Transcript;
import dev.offprint.linked.value.Casts;
import dev.offprint.service.operations.Operation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A transcript as lines of JSON. A result is {@code {"columns": [...]}} and then an array for each row. Each statement ends
 * with {@code {"done": VERB, "rows": N}}, or the script with {@code {"error": MESSAGE}}.
 */
public final class JsonRows implements Transcript {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    record Column(String name, String type) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Line(
            @Nullable List<Column> columns,
            @Nullable String done,
            @Nullable Long rows,
            @Nullable String notice,
            @Nullable String error) {}

    private final Consumer<String> out;
    /** Held back until a result begins, so that a script of writes that fails gets an error's status. */
    private final List<String> held = new ArrayList<>();

    private boolean begun;
    private int width;

    private JsonRows(Consumer<String> out) {
        this.out = out;
    }

    /** The lines that a script gives. */
    public static Operation.Lines of(Consumer<Transcript> script) {
        return new Operation.Lines() {
            @Override
            public void each(Consumer<String> line) {
                new JsonRows(line).send(script);
            }

            @Override
            public Optional<String> failure(ReplicationException cause) {
                return Optional.of(error(cause));
            }
        };
    }

    private static String error(ReplicationException cause) {
        return Json.write(new Line(null, null, null, null, cause.message()));
    }

    /** A failure is thrown only if no result has begun. */
    private void send(Consumer<Transcript> script) {
        try {
            script.accept(this);
        } catch (ReplicationException e) {
            if (!begun) {
                // Those before it may have committed.
                throw held.isEmpty() ? e : e.during("statement " + (held.size() + 1));
            }
            held.add(error(e));
        }
        held.forEach(out);
    }

    @Override
    public void columns(List<Heading> headings) {
        held.forEach(out);
        held.clear();
        begun = true;
        width = headings.size();
        out.accept(Json.write(new Line(
                headings.stream()
                        .map(heading -> new Column(heading.name(), Casts.name(heading.kind())))
                        .toList(),
                null,
                null,
                null,
                null)));
    }

    @Override
    public void row(Value[] values) {
        StringBuilder line = new StringBuilder(16 * width).append('[');
        for (int i = 0; i < width; i++) {
            append(values[i], i == 0 ? line : line.append(','));
        }
        out.accept(line.append(']').toString());
    }

    @Override
    public void done(Outcome.Done done) {
        held.add(Json.write(new Line(null, done.verb(), done.rows(), done.notice(), null)));
    }

    /** A number has all its digits. NaN and the infinities, which JSON lacks, are text like all else. */
    public static void append(@Nullable Value value, StringBuilder json) {
        if (value == null) {
            json.append("null");
        } else if (value instanceof Value.Int
                || value instanceof Value.Decimal
                || value instanceof Value.Bool
                || (value instanceof Value.Real real && Double.isFinite(real.value()))) {
            json.append(Casts.text(value));
        } else {
            JsonStringEncoder.getInstance().quoteAsString(value.text(), json.append('"'));
            json.append('"');
        }
    }

    /** Tells a transcript what the lines say, and throws their error. */
    public static void replay(Operation.Lines lines, Transcript transcript) {
        lines.each(text -> {
            if (text.startsWith("[")) {
                transcript.row(parse(text));
                return;
            }
            Line line = Json.read(text, Line.class);
            if (line.error() != null) {
                throw ReplicationException.stop(line.error());
            } else if (line.columns() != null) {
                transcript.columns(line.columns().stream()
                        .map(column -> new Heading(
                                column.name(),
                                Stream.of(Type.Kind.values())
                                        .filter(kind -> Casts.name(kind).equals(column.type()))
                                        .findFirst()
                                        .orElseThrow(),
                                Heading.ANY_FRACTION))
                        .toList());
            } else {
                transcript.done(
                        new Outcome.Done(requireNonNull(line.done()), requireNonNull(line.rows()), line.notice()));
            }
        });
    }

    private static Value[] parse(String array) {
        List<@Nullable Value> values = new ArrayList<>();
        try (JsonParser parser = FACTORY.createParser(array)) {
            parser.nextToken();
            for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
                String text = parser.getText();
                values.add(
                        token == JsonToken.VALUE_NULL
                                ? null
                                : token.isBoolean()
                                        ? new Value.Bool(token == JsonToken.VALUE_TRUE)
                                        : !token.isNumeric()
                                                ? new Value.Text(text)
                                                : text.contains("e")
                                                        ? new Value.Real(Double.parseDouble(text))
                                                        : new Value.Decimal(new BigDecimal(text)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return values.toArray(Value[]::new);
    }

    /** A parameter of a request. */
    public static Optional<Value> parameter(Object json) {
        if (!(json instanceof String || json instanceof Boolean || json instanceof Integer || json instanceof Long)) {
            throw ReplicationException.usage(
                    "a parameter is a text, a whole number or a boolean; send a fraction as text, which keeps its digits");
        }
        return Optional.of(
                json instanceof Boolean truth
                        ? new Value.Bool(truth)
                        : json instanceof Number number
                                ? new Value.Int(number.longValue())
                                : new Value.Text(json.toString()));
    }
}
