package dev.offprint.service.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.offprint.core.store.Catalog;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;

/** Writes the file and the catalog as one file, with an environment variable in the place of each secret. */
public final class Export {
    private final Set<String> variables = new LinkedHashSet<>();

    private Export() {}

    public static String of(ConfigurationFile file, Catalog catalog) {
        Export export = new Export();
        Sections sections = new Sections(file.root(), Declared.in(catalog.document(Declared.KEY)), file.secrets());
        Map<String, Object> top = new LinkedHashMap<>();
        for (String key : SettingsEntries.KEYS) {
            file.root().optional(key).ifPresent(entry -> top.put(key, export.topLevel(key, entry)));
        }
        for (Section section : Section.values()) {
            Map<String, Object> entries = sections.read(section, (name, entry) -> export.entry(section, name, entry));
            if (!entries.isEmpty()) {
                top.put(
                        section.key(),
                        section == Section.MAIL ? entries.values().iterator().next() : new LinkedHashMap<>(entries));
            }
        }
        return (export.variables.isEmpty()
                        ? ""
                        : "# It holds no secret. Set these in the environment: " + String.join(", ", export.variables)
                                + "\n")
                + new Dump(DumpSettings.builder()
                                .setDefaultFlowStyle(FlowStyle.BLOCK)
                                .setSplitLines(false)
                                .setIndicatorIndent(2)
                                .setIndentWithIndicator(true)
                                .build())
                        .dumpToString(top);
    }

    /** A store on Kafka has the secrets of a server. */
    private Object topLevel(String key, Entry entry) {
        return key.equals("store") && entry.isMapping()
                ? entry(Section.SERVERS, key, entry)
                : plain(Trees.json(entry.node()), text -> text);
    }

    private Object entry(Section section, String name, Entry entry) {
        // The catalog's text is taken as it is, and a file's is not.
        UnaryOperator<String> quoting = text -> entry.file() == null ? text.replace("${", "$${") : text;
        Map<String, Object> keys = new LinkedHashMap<>();

        for (Map.Entry<String, JsonNode> each : Trees.keys(entry.node()).properties()) {
            String key = each.getKey();
            if (section.isSecret(key)) {
                keys.put(
                        key,
                        plain(
                                each.getValue(),
                                text -> entry.file() != null && text.matches("\\$\\{\\w+}")
                                        ? text
                                        : variable(name, key)));
            } else if (key.equals("url")) {
                keys.put(
                        key,
                        UrlSecrets.replaced(
                                quoting.apply(each.getValue().asText()), number -> variable(name, "url_password")));
            } else {
                keys.put(key, plain(each.getValue(), quoting));
            }
        }
        return keys;
    }

    private String variable(String name, String key) {
        String stem = (name + "_" + key)
                .toUpperCase(Locale.ROOT)
                .replaceAll("\\W", "_")
                .replaceFirst("^\\d", "_$0");
        String variable = stem;
        for (int number = 2; !variables.add(variable); number++) {
            variable = stem + "_" + number;
        }
        return "${" + variable + "}";
    }

    private static Object plain(JsonNode json, UnaryOperator<String> text) {
        if (json.isObject()) {
            Map<String, Object> keys = new LinkedHashMap<>();
            json.properties().stream()
                    .filter(key -> !key.getValue().isNull())
                    .forEach(key -> keys.put(key.getKey(), plain(key.getValue(), text)));
            return keys;
        }
        return json.isArray()
                ? new ArrayList<>(
                        json.valueStream().map(item -> plain(item, text)).toList())
                : text.apply(json.asText());
    }
}
