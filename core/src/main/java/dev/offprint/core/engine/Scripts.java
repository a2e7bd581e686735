package dev.offprint.core.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.model.Encoding;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Writes and runs the files of a manual snapshot, which the engine's own client can run too. */
public interface Scripts {
    /** Creates the copies' tables, or clears the given rows from those that exist. */
    String schema(List<Copy> copies, Function<Copy, Optional<Share>> cleared);

    /** Writes the statements that load a copy's rows, and then leave its {@link Copy#receipt}. */
    RowSink data(Copy copy, Encoding encoding, OutputStream out);

    /** Builds the indexes of the created tables, and gathers statistics. */
    String indexes(List<Copy> copies);

    /** A shell command that runs a folder's files, in the order of their names. */
    String command();

    /** Runs one of these files in the session's transaction. */
    void run(BufferedReader file) throws IOException;

    /** Writes text to a file. */
    static Consumer<String> printer(OutputStream out) {
        return text -> {
            try {
                out.write(text.getBytes(UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }

    /** Reads a file in which every statement ends its line. */
    static void eachStatement(BufferedReader file, Consumer<String> statements) throws IOException {
        StringBuilder statement = new StringBuilder();
        for (String line = file.readLine(); line != null; line = file.readLine()) {
            statement.append(line).append('\n');
            if (line.endsWith(";")) {
                statements.accept(statement.toString());
                statement.setLength(0);
            }
        }
    }
}
