package dev.offprint.service.config;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Schedule;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * A value in the configuration file, which knows its line. Text stays as it was typed, so {@code off} is a word and
 * {@code 007} a password. No message repeats a value unless it is a name or a choice.
 *
 * @param file null for one from the catalog, whose text takes nothing from the environment
 * @param path the keys that lead to it
 */
record Entry(@Nullable Path file, String path, Node node, UnaryOperator<@Nullable String> environment) {
    static final String NO_BREAK_SPACE = "\u00a0";

    private static final Pattern VARIABLE = Pattern.compile("\\$(\\$?)\\{([^}]*)}");

    ReplicationException error(String message) {
        int line = node.getStartMark().map(mark -> mark.getLine() + 1).orElse(1);
        return new ReplicationException(
                ReplicationException.Kind.USAGE,
                (file == null ? "" : file + ", line " + line + ": ") + message + lookalike(),
                new Mistake(path, file == null));
    }

    /** Text from a web page or a word processor looks right, and isn't. */
    private String lookalike() {
        String text = node instanceof ScalarNode scalar ? scalar.getValue() : "";
        return text.contains(NO_BREAK_SPACE)
                ? " (it holds a no-break space; type a plain one)"
                : text.matches("(?s)[“„‘].*") ? " (its quotes are curly; type straight ones)" : "";
    }

    /** Gives this line to the failure of a check. */
    void locate(Runnable check) {
        try {
            check.run();
        } catch (ReplicationException e) {
            throw error(e.message());
        }
    }

    private String subject() {
        return path.isEmpty() ? "the file" : "`" + path + "`";
    }

    boolean isMapping() {
        return node instanceof MappingNode;
    }

    boolean isEmpty() {
        return isEmpty(node);
    }

    static boolean isEmpty(Node node) {
        return node instanceof ScalarNode scalar
                && scalar.isPlain()
                && Set.of("", "~", "null").contains(scalar.getValue());
    }

    /** The entries under names that the user chose. */
    Map<String, Entry> named() {
        Map<String, Entry> entries = new LinkedHashMap<>();
        for (NodeTuple pair : pairs()) {
            Entry key = child("", pair.getKeyNode());
            String name = key.literal();
            if (entries.put(name, child(name, pair.getValueNode())) != null) {
                throw key.error("\"" + name + "\" is in " + subject() + " twice; rename or remove one");
            }
        }
        return entries;
    }

    /** The entries under known keys, in any letter case. One with no value counts as absent. */
    Keys keys(String... known) {
        Map<String, Entry> entries = new HashMap<>();
        boolean inBraces = node instanceof MappingNode mapping && mapping.getFlowStyle() == FlowStyle.FLOW;
        for (NodeTuple pair : pairs()) {
            Entry key = child("", pair.getKeyNode());
            String name = key.literal().toLowerCase(Locale.ROOT);
            if (!List.of(known).contains(name)) {
                // A missing space, as in password:secret, makes the value a part of the key.
                String shown = key.literal().replaceFirst("(?s)[:=].*", "");
                if (inBraces && !entries.isEmpty() && shown.equals(key.literal()) && isEmpty(pair.getValueNode())) {
                    // It may be the rest of a password.
                    throw key.error(
                            subject() + " has an unknown key with no value; put a value that holds a comma in quotes");
                }
                throw key.error("unknown key \"%s\" in %s; did you mean \"%s\"%s?"
                        .formatted(
                                shown,
                                subject(),
                                nearest(shown, List.of(known)),
                                shown.equals(key.literal()) ? "" : ", followed by a colon and a space"));
            }
            if (entries.put(name, child(name, pair.getValueNode())) != null) {
                throw key.error("the key \"" + name + "\" is in " + subject() + " twice; remove one");
            }
        }
        // An empty filter, column list or restriction must not quietly publish everything.
        Stream.of("where", "columns", "restricted_to")
                .flatMap(key -> Stream.ofNullable(entries.get(key)))
                .filter(entry -> entry.isEmpty())
                .findFirst()
                .ifPresent(empty -> {
                    throw empty.error(empty.subject() + " is empty; fill it in or take it out");
                });
        entries.values().removeIf(entry -> entry.isEmpty());
        return new Keys(this, entries);
    }

    record Keys(Entry parent, Map<String, Entry> entries) {
        Optional<Entry> optional(String key) {
            return Optional.ofNullable(entries.get(key));
        }

        Entry required(String key) {
            return optional(key).orElseThrow(() -> parent.error(parent.subject() + " needs `" + key + "`"));
        }

        void refuse(String key, String message) {
            optional(key).ifPresent(given -> {
                throw given.error(message);
            });
        }

        <T extends Enum<T>> T choice(String key, T usual) {
            return optional(key)
                    .map(given -> given.oneOf(usual.getDeclaringClass()))
                    .orElse(usual);
        }

        /** The keys under one key, which may be absent. */
        Keys section(String key, String... known) {
            return optional(key).map(entry -> entry.keys(known)).orElse(new Keys(parent, Map.of()));
        }

        List<Entry> list(String key) {
            return optional(key).map(Entry::list).orElse(List.of());
        }

        Map<String, Entry> named(String key) {
            return optional(key).map(Entry::named).orElse(Map.of());
        }
    }

    private List<NodeTuple> pairs() {
        if (node instanceof MappingNode mapping) {
            return mapping.getValue();
        }
        if (isEmpty()) {
            return List.of();
        }
        throw error(subject() + " must hold keys with values, as in `key: value`");
    }

    /** A list, or one value that stands for a list of one. */
    List<Entry> list() {
        return node instanceof SequenceNode sequence
                ? sequence.getValue().stream().map(item -> child("", item)).toList()
                : List.of(this);
    }

    /** The text, with each <code>${NAME}</code> replaced from the environment. <code>$${</code> is a plain <code>${</code>. */
    String text() {
        return file == null
                ? literal()
                : VARIABLE.matcher(literal()).replaceAll(found -> {
                    String value = found.group(1).isEmpty()
                            ? environment.apply(found.group(2))
                            : found.group().substring(1);
                    if (value == null) {
                        throw error(subject() + unset(found.group(2)) + "; for a plain ${, write $${");
                    }
                    return Matcher.quoteReplacement(value);
                });
    }

    /** What can't be a variable's name is more likely a part of a password. */
    private static String unset(String variable) {
        return variable.matches("[A-Za-z_][\\w.-]*")
                ? " needs the environment variable " + variable + ", which isn't set"
                : " has a ${...} that names no environment variable";
    }

    private String literal() {
        if (node instanceof ScalarNode scalar && scalar.getValue().contains("\0")) {
            throw error(subject() + " holds the character NUL; in double quotes, write a backslash twice");
        } else if (node instanceof ScalarNode scalar) {
            return scalar.getValue();
        }
        throw error(subject() + " must be a single value; put it in quotes if it holds brackets or a colon");
    }

    String oneOf(List<String> choices) {
        String choice = text().strip().toLowerCase(Locale.ROOT).replaceAll("[_ ]", "-");
        if (!choices.contains(choice) && choices.contains("off") && isOff()) {
            return "off";
        } else if (!choices.contains(choice)) {
            throw error("%s can't be \"%s\"; it is one of %s".formatted(subject(), text(), String.join(", ", choices)));
        }
        return choice;
    }

    <T extends Enum<T>> T oneOf(Class<T> type) {
        List<String> words = Stream.of(type.getEnumConstants())
                .map(each -> each.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .toList();
        return type.getEnumConstants()[words.indexOf(oneOf(words))];
    }

    /** The thing that this names, among those of a kind. */
    <T> T reference(String kind, Map<String, T> known) {
        T found = known.get(text());
        if (found == null) {
            throw error("there is no " + kind + " \"" + text() + "\""
                    + (known.isEmpty() ? "" : "; did you mean \"" + nearest(text(), known.keySet()) + "\"?"));
        }
        return found;
    }

    boolean flag() {
        return List.of("true", "yes", "on").contains(oneOf(List.of("true", "false", "yes", "no", "on", "off")));
    }

    boolean isOff() {
        return node instanceof ScalarNode && text().strip().matches("(?i)off|false|no|none");
    }

    int count(int least, int most) {
        if (count() < least || count() > most) {
            throw error(subject() + " must be from " + least + " to " + most);
        }
        return (int) count();
    }

    long percentage() {
        if (!text().strip().matches("\\d{1,2} ?%")) {
            throw error(subject() + " must be a percentage, as in 90%");
        }
        return Long.parseLong(text().replace("%", "").strip());
    }

    Schedule schedule() {
        try {
            return Units.schedule(text());
        } catch (IllegalArgumentException e) {
            throw error(subject()
                    + " must be continuous, on-demand, an interval as in 10m, or a cron expression as in \"0 3 * * *\" for 03:00 each day"
                    + (e.getMessage() == null ? "" : ": " + e.getMessage()));
        }
    }

    long count() {
        if (!text().strip().matches("\\d[\\d_]{0,17}")) {
            throw error(subject() + " must be a whole number, with no commas");
        }
        return Long.parseLong(text().strip().replace("_", ""));
    }

    /** A size in bytes between two limits, which are given as the user would write them. */
    int bytes(String least, String most) {
        if (bytes() < Units.bytes(least).orElseThrow()
                || bytes() > Units.bytes(most).orElseThrow()) {
            throw error(subject() + " must be from " + least + " to " + most);
        }
        return (int) bytes();
    }

    Duration duration() {
        return Units.duration(text())
                .orElseThrow(() -> error(subject() + " must be a time with its unit, as in 30s, 15m, 24h or 7d"));
    }

    long bytes() {
        return Units.bytes(text().replaceFirst("(?i)/s\\s*$", ""))
                .orElseThrow(() -> error(subject() + " must be a size with its unit, as in 512KB, 64MB or 1GB"));
    }

    private Entry child(String key, Node value) {
        Entry child =
                new Entry(file, path.isEmpty() || key.isEmpty() ? path + key : path + "." + key, value, environment);
        // YAML would drop the first word, which may be all of a password or a filter.
        boolean tagged =
                value.getTag().getValue().startsWith("!") && !value.getTag().equals(Tag.ENV_TAG);
        if (tagged || (value.getAnchor().isPresent() && isEmpty(value))) {
            throw child.error(
                    child.subject() + " starts with ! or &, which means something else in YAML; put it in quotes");
        }
        return child;
    }

    private static String nearest(String typed, Collection<String> known) {
        LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
        return Collections.min(
                known,
                Comparator.comparing(
                        each -> distance.apply(typed.toLowerCase(Locale.ROOT), each.toLowerCase(Locale.ROOT))));
    }
}
