package dev.offprint.service.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.cluster.SharedHome;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Home;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/** {@code offprint.yaml} as it was at one moment. Every mistake is refused with its line, before any server is touched. */
public final class ConfigurationFile {
    public static final String DEFAULT_DATA = ".offprint";
    private static final int LARGEST_FILE = 8 << 20;

    private final Path file;
    private final byte[] content;
    private final UnaryOperator<@Nullable String> environment;
    private final Entry.Keys root;

    private ConfigurationFile(Path file, byte[] content, UnaryOperator<@Nullable String> environment) {
        this.file = file;
        this.content = content;
        this.environment = environment;
        root = new Entry(file, "", parse(file, content), environment).keys(SettingsEntries.KEYS.toArray(String[]::new));
    }

    public static ConfigurationFile open(Path file) {
        return open(file, System::getenv);
    }

    public static ConfigurationFile open(Path file, UnaryOperator<@Nullable String> environment) {
        return new ConfigurationFile(file, bytes(file), environment);
    }

    /** Stands for a file that has yet to be written. */
    public static ConfigurationFile absent(Path file) {
        return new ConfigurationFile(file, new byte[0], System::getenv);
    }

    public static Configuration read(Path file) {
        return open(file).settings().configuration();
    }

    public Path path() {
        return file;
    }

    Path folder() {
        return requireNonNull(file.toAbsolutePath().normalize().getParent());
    }

    /** The folder for this process's own files. */
    public Path data() {
        return new StoreEntries(root, folder()).data();
    }

    /** Where the store is, or where it has moved to. */
    public Home home() {
        return new StoreEntries(root, folder()).home();
    }

    /** A store at a URL or, with none, at the one of `data`; with this file's settings for it. */
    public SharedHome homeAt(@Nullable String url) {
        return new StoreEntries(root, folder()).at(url);
    }

    /** How the other nodes of a cluster reach this one, if the file says so. */
    public Optional<String> nodeUrl() {
        return new StoreEntries(root, folder()).nodeUrl();
    }

    public Secrets secrets() {
        return new Secrets(
                root.optional("key_file")
                        .map(given -> folder().resolve(given.text()).normalize())
                        .orElse(data().resolve("secret.key")),
                home());
    }

    Entry.Keys root() {
        return root;
    }

    /** With what the catalog of its store holds, if there is a store. */
    public Settings settings() {
        Home home = home();
        if (!home.exists()) {
            return settings(Declared.NONE);
        }
        try (DistributionStore store = home.open()) {
            return settings(Declared.in(store.catalog().document(Declared.KEY)));
        }
    }

    /** For what the catalog holds already, whose mistakes can only come from an edit of the file. */
    Settings settings(Declared declared) {
        try {
            return SettingsEntries.read(this, declared);
        } catch (ReplicationException e) {
            throw Mistake.behind(e)
                    .filter(Mistake::inCatalog)
                    .map(mistake -> ReplicationException.usage(
                            "%s doesn't go with `%s`, which was made through the console or the API: %s. Undo the edit, and change or delete that first"
                                    .formatted(file, mistake.path(), e.message())))
                    .orElse(e);
        }
    }

    boolean holds(byte[] other) {
        return Arrays.equals(content, other);
    }

    ConfigurationFile edited(byte[] other) {
        return new ConfigurationFile(file, other, environment);
    }

    static byte[] bytes(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] content = in.readNBytes(LARGEST_FILE + 1);
            if (content.length > LARGEST_FILE) {
                throw ReplicationException.usage("can't read " + file + ": it is larger than 8 MB");
            }
            return content;
        } catch (NoSuchFileException e) {
            throw ReplicationException.usage("there is no file " + file
                    + ". Write one with `offprint init FROM_URL TO_URL`, or name another with -c");
        } catch (IOException e) {
            throw ReplicationException.usage("can't read " + file + ": " + e);
        }
    }

    private static String advice(String problem, byte[] content) {
        String text = new String(content, UTF_8);
        if (problem.contains("escape")) {
            return ". Put a value with a backslash in single quotes";
        } else if (text.contains(Entry.NO_BREAK_SPACE)) {
            long line = text.substring(0, text.indexOf(Entry.NO_BREAK_SPACE) + 1)
                    .lines()
                    .count();
            return ". Line " + line + " holds a no-break space, as text from a web page may; type a plain one";
        }
        return ". Check the indentation, and put values with * : # { % | or @ in quotes";
    }

    private static Node parse(Path file, byte[] content) {
        Compose compose = new Compose(LoadSettings.builder()
                .setSchema(new FailsafeSchema())
                .setCodePointLimit(LARGEST_FILE)
                .build());
        try {
            return compose.composeInputStream(new ByteArrayInputStream(content))
                    .or(() -> compose.composeString("{}"))
                    .orElseThrow();
        } catch (MarkedYamlEngineException e) {
            // The parser's own message quotes the line, which may hold a password.
            String line = e.getProblemMark()
                    .map(mark -> ", line " + (mark.getLine() + 1))
                    .orElse("");
            String advice = e.getProblem().contains("TAB") ? "" : advice(e.getProblem(), content);
            throw ReplicationException.usage(file + line + ": this isn't valid YAML: "
                    + e.getProblem().replaceFirst("(undefined alias|tag handle|hexadecimal numbers)\\b.*", "$1")
                    + advice);
        } catch (YamlEngineException e) {
            String cause =
                    e.getCause() instanceof CharacterCodingException ? "it isn't in UTF-8; save it so" : e.getMessage();
            throw ReplicationException.usage("can't read " + file + ": " + cause);
        } catch (StackOverflowError e) {
            throw ReplicationException.usage("can't read " + file + ": it is nested too deeply");
        }
    }
}
