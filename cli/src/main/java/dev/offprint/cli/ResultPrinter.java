package dev.offprint.cli;

import dev.offprint.console.web.Csv;
import dev.offprint.core.Json;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.linked.Heading;
import dev.offprint.linked.Outcome;
import dev.offprint.linked.Transcript;
import dev.offprint.linked.value.Casts;
import dev.offprint.service.linked.JsonRows;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Prints results as their rows come. */
abstract sealed class ResultPrinter implements Transcript {
    private static final int ROWS_PER_FLUSH = 1000;

    /** Whoever read the pipe has had enough, or the disk is full. */
    private static final class Unread extends RuntimeException {}

    final Terminal terminal;
    List<Heading> headings = List.of();
    private long lines;

    private ResultPrinter(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Runs what feeds this. */
    void print(Runnable script) {
        try {
            script.run();
        } catch (Unread e) {
            throw ReplicationException.stop(Terminal.UNWRITABLE + ", so the rest wasn't run", e);
        } finally {
            terminal.out().flush();
        }
    }

    final void write(CharSequence text) {
        terminal.out().append(text);
        if (++lines % ROWS_PER_FLUSH == 0 && terminal.out().checkError()) {
            throw new Unread();
        }
    }

    @Override
    public void columns(List<Heading> headings) {
        this.headings = headings;
    }

    /** It says so beside the results, where they are for programs. */
    @Override
    public void done(Outcome.Done done) {
        if (terminal.out().checkError()) {
            throw new Unread();
        }
        if (!done.verb().equals(Transcript.SELECT)) {
            (this instanceof AsTable ? terminal.out() : terminal.err()).println(done.summary());
        }
        Optional.ofNullable(done.notice()).ifPresent(notice -> terminal.err().println("warning: " + notice));
    }

    /** The first rows decide the columns' widths. */
    static final class AsTable extends ResultPrinter {
        private static final int MEASURED_ROWS = 500;
        private static final int WIDEST = 60;
        private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

        private final List<List<String>> waiting = new ArrayList<>();
        private long characters;
        private int @Nullable [] widths;

        AsTable(Terminal terminal) {
            super(terminal);
        }

        @Override
        public void columns(List<Heading> headings) {
            super.columns(headings);
            widths = null;
            waiting.add(headings.stream().map(heading -> shown(heading.name())).toList());
        }

        /** A value must not steer the terminal. */
        private static String shown(String text) {
            return CONTROL.matcher(text)
                    .replaceAll(found -> found.group().equals("\n")
                            ? "\\\\n"
                            : found.group().equals("\t")
                                    ? "\\\\t"
                                    : "\\\\x%02x".formatted((int) found.group().charAt(0)));
        }

        @Override
        public void row(Value[] values) {
            waiting.add(IntStream.range(0, headings.size())
                    .mapToObj(i -> values[i] == null ? "NULL" : shown(Casts.text(values[i])))
                    .toList());
            characters += waiting.get(waiting.size() - 1).stream()
                    .mapToInt(String::length)
                    .sum();
            if (widths != null || waiting.size() > MEASURED_ROWS || characters > 1 << 20) {
                flush();
            }
        }

        private void flush() {
            int[] known = widths;
            if (known == null) {
                known = IntStream.range(0, headings.size())
                        .map(i -> Math.min(
                                WIDEST,
                                waiting.stream()
                                        .mapToInt(row -> row.get(i).length())
                                        .max()
                                        .orElse(0)))
                        .toArray();
                waiting.add(1, IntStream.of(known).mapToObj("-"::repeat).toList());
                widths = known;
            }
            for (List<String> row : waiting) {
                StringBuilder line = new StringBuilder();
                for (int i = 0; i < known.length; i++) {
                    String padding =
                            " ".repeat(Math.max(0, known[i] - row.get(i).length()));
                    line.append(i == 0 ? "" : "  ")
                            .append(
                                    headings.get(i).isNumber()
                                            ? padding + row.get(i)
                                            : i + 1 < known.length ? row.get(i) + padding : row.get(i));
                }
                write(line.append('\n'));
            }
            waiting.clear();
            characters = 0;
        }

        @Override
        public void done(Outcome.Done done) {
            if (done.verb().equals(Transcript.SELECT)) {
                flush();
                write("(" + done.summary() + ")\n");
            }
            super.done(done);
        }
    }

    /** NULL is an empty field, and an empty text is two quotes. */
    static final class AsCsv extends ResultPrinter {
        AsCsv(Terminal terminal) {
            super(terminal);
        }

        @Override
        public void columns(List<Heading> headings) {
            super.columns(headings);
            row(headings.stream().map(heading -> new Value.Text(heading.name())).toArray(Value[]::new));
        }

        @Override
        public void row(Value[] values) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < headings.size(); i++) {
                line.append(i == 0 ? "" : ",")
                        .append(
                                values[i] == null
                                        ? ""
                                        : values[i] instanceof Value.Text
                                                        && headings.get(i).kind() != Type.Kind.TIME
                                                ? field(Csv.defused(values[i].text()))
                                                : Casts.text(values[i]));
            }
            write(line.append('\n'));
        }

        private static String field(String text) {
            return text.isEmpty() || text.chars().anyMatch(each -> "\",;\t\r\n".indexOf(each) >= 0)
                    ? '"' + text.replace("\"", "\"\"") + '"'
                    : text;
        }
    }

    /** A result that fails half-way lacks its closing bracket. A script with no result is an empty array. */
    static final class AsJson extends ResultPrinter {
        private List<String> keys = List.of();
        private String separator = "";
        private boolean any;

        AsJson(Terminal terminal) {
            super(terminal);
        }

        @Override
        void print(Runnable script) {
            super.print(script);
            if (!any) {
                terminal.out().println("[]");
            }
        }

        @Override
        public void columns(List<Heading> headings) {
            Set<String> names = new LinkedHashSet<>();
            for (Heading heading : headings) {
                String name = heading.name();
                for (int number = 2; !names.add(name); number++) {
                    name = heading.name() + "_" + number;
                }
            }
            keys = names.stream().map(name -> Json.write(name) + ":").toList();
            separator = "";
            any = true;
            write("[");
        }

        @Override
        public void row(Value[] values) {
            StringBuilder object = new StringBuilder(separator).append('{');
            for (int i = 0; i < keys.size(); i++) {
                JsonRows.append(values[i], object.append(i == 0 ? "" : ",").append(keys.get(i)));
            }
            write(object.append('}'));
            separator = ",\n";
        }

        @Override
        public void done(Outcome.Done done) {
            if (done.verb().equals(Transcript.SELECT)) {
                write("]\n");
            }
            super.done(done);
        }
    }
}
