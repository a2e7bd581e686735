package dev.offprint.console.edit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.offprint.console.web.Choice;
import dev.offprint.console.web.Form;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One key of a declaration, as a field of a form.
 *
 * @param name with a dot, if it is nested
 */
public record Key(
        String name,
        String label,
        Kind kind,
        @Nullable String hint,
        @Nullable String example,
        List<Choice> choices) {
    public enum Kind {
        TEXT,
        CODE,
        LINES,
        /** It may hold a password, which is masked. */
        URL,
        /** With commas between. */
        LIST,
        FLAG,
        ONE,
        MANY,
        SECRET,
        SECRET_LINES,
        /** A name, a colon and a value on each line. */
        SECRET_PAIRS
    }

    public static Key of(String name, String label, Kind kind) {
        return new Key(name, label, kind, null, null, List.of());
    }

    public Key hint(String text) {
        return new Key(name, label, kind, text, example, choices);
    }

    public Key example(String text) {
        return new Key(name, label, kind, hint, text, choices);
    }

    public Key among(List<Choice> offered) {
        return new Key(name, label, kind, hint, example, offered);
    }

    /** With one more choice. */
    public Key or(String value, String words) {
        return among(Stream.concat(choices.stream(), Stream.of(new Choice(value, words)))
                .toList());
    }

    public boolean isSecret() {
        return kind == Kind.SECRET || kind == Kind.SECRET_LINES || kind == Kind.SECRET_PAIRS;
    }

    /** With what the form holds among them, since a declaration may spell a choice in another way, and must not lose it. */
    public List<Choice> offered(Form form) {
        return Stream.concat(
                        choices.stream(),
                        Choice.of(form.all(name)).stream()
                                .filter(held -> !held.value().isEmpty()
                                        && choices.stream()
                                                .noneMatch(each -> each.value().equals(held.value()))))
                .toList();
    }

    /** A list's items, or the one value that stands for a list. */
    public static List<JsonNode> items(JsonNode node) {
        return node.isArray()
                ? node.valueStream().toList()
                : node.isMissingNode() || node.isNull() ? List.of() : List.of(node);
    }

    public static List<String> texts(JsonNode node) {
        return items(node).stream().map(JsonNode::asText).toList();
    }

    Form fill(Form form, ObjectNode keys) {
        JsonNode node = keys;
        for (String part : name.split("\\.", -1)) {
            node = Entries.lowered(node).path(part);
        }
        List<String> values = texts(node);
        return switch (kind) {
            case LIST -> form.with(name, String.join(", ", values));
            case FLAG ->
                form.with(
                        name,
                        values.stream()
                                .filter(Entries::isTrue)
                                .map(value -> "true")
                                .toList());
            case TEXT, CODE, LINES, URL, ONE, MANY, SECRET, SECRET_LINES, SECRET_PAIRS -> form.with(name, values);
        };
    }

    /** Whether the field is as it was filled in. Its key then stays, since a field can't show all values exactly. */
    boolean isUntouched(Form form, ObjectNode keys) {
        Form filled = fill(Form.EMPTY, keys);
        return kind == Kind.MANY
                ? form.all(name).equals(filled.all(name))
                : form.exact(name).equals(filled.exact(name));
    }

    /** An empty field takes its key out. */
    public void write(Form form, ObjectNode keys) {
        String[] path = name.split("\\.", 2);
        ObjectNode parent = keys;
        if (path.length > 1) {
            parent = Entries.lowered(keys.path(path[0]));
            keys.set(path[0], parent);
        }
        String key = path[path.length - 1];
        parent.remove(key);
        if (kind == Kind.SECRET ? !form.exact(name).isEmpty() : form.has(name)) {
            parent.set(key, value(form));
        }
        if (path.length > 1 && parent.isEmpty()) {
            keys.remove(path[0]);
        }
    }

    private JsonNode value(Form form) {
        JsonNodeFactory json = JsonNodeFactory.instance;
        return switch (kind) {
            case TEXT, CODE, LINES, URL, ONE, SECRET_LINES -> json.textNode(form.text(name));
            case SECRET -> json.textNode(form.exact(name));
            case FLAG -> json.booleanNode(true);
            case LIST ->
                array(Stream.of(form.text(name).split(",", -1))
                        .map(String::strip)
                        .filter(item -> !item.isEmpty())
                        .toList());
            case MANY -> array(form.all(name));
            case SECRET_PAIRS -> {
                ObjectNode pairs = json.objectNode();
                form.text(name)
                        .lines()
                        .filter(line -> !line.isBlank())
                        .map(line -> line.split("[:=]", 2))
                        .forEach(pair -> pairs.put(pair[0].strip(), pair.length < 2 ? "" : pair[1].strip()));
                yield pairs;
            }
        };
    }

    public static JsonNode array(List<String> texts) {
        return JsonNodeFactory.instance
                .arrayNode()
                .addAll(texts.stream().map(JsonNodeFactory.instance::textNode).toList());
    }
}
