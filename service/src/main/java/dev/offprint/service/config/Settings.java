package dev.offprint.service.config;

import dev.offprint.core.Ids;
import dev.offprint.core.Json;
import dev.offprint.core.config.Configuration;
import dev.offprint.linked.connect.Linking;
import dev.offprint.service.alerts.Alerting;
import dev.offprint.service.tasks.Task;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the file and the catalog say.
 *
 * @param publishers the servers on which publications may be made
 * @param restrictions for each restricted publication, the servers that may subscribe to it
 * @param concurrentTasks how many refreshes, validations, backups and users' statements run at once
 * @param declarations each named thing as it was written
 */
public record Settings(
        Configuration configuration,
        Listen listen,
        Logs logs,
        Set<String> publishers,
        Map<String, Set<String>> restrictions,
        Map<String, Task> tasks,
        int concurrentTasks,
        Alerting alerting,
        Linking linking,
        Map<Section, Map<String, Declaration>> declarations) {

    /**
     * Where {@code run} serves the console, the API and metrics.
     *
     * @param address null if it serves none
     * @param chosen false for the default, which gives way to another distributor on the same machine
     */
    public record Listen(
            @Nullable Address address,
            boolean chosen,
            @Nullable Tls tls) {}

    public record Address(String host, int port) {
        public static final int LAST_PORT = 65_535;

        @Override
        public String toString() {
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
        }
    }

    /** Files in PEM. */
    public record Tls(Path certificate, Path key) {}

    public record Logs(boolean json, @Nullable Address syslog) {}

    /** Names what is new, changed or gone, for the audit trail; empty if that is nothing with a name. */
    public String changesSince(Settings before) {
        StringJoiner changes = new StringJoiner(", ", ": ", "").setEmptyValue("");
        for (Section section : Section.values()) {
            Map<String, Declaration> old = before.declared(section);
            declared(section).forEach((name, now) -> {
                if (!now.equals(old.get(name))) {
                    changes.add((old.containsKey(name) ? "changed " : "added ") + section.noun() + " " + name);
                }
            });
            old.keySet().stream()
                    .filter(name -> !declared(section).containsKey(name))
                    .forEach(name -> changes.add("removed " + section.noun() + " " + name));
        }
        return changes.toString();
    }

    /** The same for nodes that declare the same. It holds nothing of their secrets. */
    public String digest() {
        return Ids.of(Stream.of(Section.values())
                .map(section -> Json.write(new TreeMap<>(declared(section))))
                .toArray(String[]::new));
    }

    public Map<String, Declaration> declared(Section section) {
        return declarations.getOrDefault(section, Map.of());
    }
}
