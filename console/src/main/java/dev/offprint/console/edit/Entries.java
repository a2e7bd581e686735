package dev.offprint.console.edit;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.offprint.console.web.Visit;
import dev.offprint.service.config.Declaration;
import dev.offprint.service.operations.Declaring;
import java.util.List;
import java.util.Locale;

/** Reads declarations for the lists and pages that show them. */
public final class Entries {
    private Entries() {}

    public static List<String> names(Visit visit, Declaring.Of section) {
        return visit.call(section.list()).stream().map(Declaration::name).toList();
    }

    public static boolean isEditable(Declaration declaration) {
        return declaration.origin() == Declaration.Origin.CATALOG;
    }

    /** A key's value on one line; empty if there is none. */
    public static String text(Declaration declaration, String key) {
        return text(declaration.keys().path(key));
    }

    public static boolean flag(Declaration declaration, String key) {
        return isTrue(text(declaration, key));
    }

    static boolean isTrue(String value) {
        return value.strip().matches("(?i)true|yes|on");
    }

    public static String text(JsonNode value) {
        return value.isObject()
                ? value.propertyStream()
                        .map(key -> key.getKey() + ": " + text(key.getValue()))
                        .collect(joining("; "))
                : value.isArray() ? value.valueStream().map(Entries::text).collect(joining(", ")) : value.asText("");
    }

    /** A copy with its own keys in lower case, since they may be written in any. */
    public static ObjectNode lowered(JsonNode keys) {
        ObjectNode lowered = JsonNodeFactory.instance.objectNode();
        keys.properties().forEach(key -> lowered.set(key.getKey().toLowerCase(Locale.ROOT), key.getValue()));
        return lowered;
    }
}
