package dev.offprint.service.config;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.config.AgentSettings;
import dev.offprint.core.config.Ddl;
import dev.offprint.core.config.Subscription;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Reads the settings that the file gives once, and that a subscription overrides key by key. */
final class AgentEntries {
    private AgentEntries() {}

    static Entry.Keys ddlKeys(Entry.Keys parent) {
        return parent.section("ddl", "mode", "add", "drop", "modify");
    }

    static Ddl ddl(Entry.Keys parent, Ddl usual) {
        Entry.Keys keys = ddlKeys(parent);
        return new Ddl(
                keys.choice("mode", usual.mode()),
                keys.choice("add", usual.add()),
                keys.choice("drop", usual.drop()),
                keys.choice("modify", usual.modify()));
    }

    static AgentSettings distribution(Entry.Keys parent, AgentSettings usual) {
        Entry.Keys keys = parent.section(
                "distribution",
                "query_timeout",
                "read_transactions",
                "read_commands",
                "commit_transactions",
                "commit_commands",
                "split_commands",
                "schedule");
        return new AgentSettings(
                keys.optional("query_timeout").map(Entry::duration).orElse(usual.queryTimeout()),
                limit(keys, "read", usual.read()),
                limit(keys, "commit", usual.commit()),
                keys.optional("split_commands").map(Entry::count).orElse(usual.splitCommands()),
                keys.optional("schedule").map(Entry::schedule).orElse(usual.schedule()));
    }

    private static AgentSettings.Limit limit(Entry.Keys keys, String prefix, AgentSettings.Limit usual) {
        return new AgentSettings.Limit(
                keys.optional(prefix + "_transactions").map(Entry::count).orElse(usual.transactions()),
                keys.optional(prefix + "_commands").map(Entry::count).orElse(usual.commands()));
    }

    /** One subscription's splitting must not split the transactions of another. */
    static void refuseDisagreement(Collection<Subscription> subscriptions, Map<String, Entry> entries) {
        Map<String, Subscription> first = new HashMap<>();
        for (Subscription subscription : subscriptions) {
            Subscription sibling = first.putIfAbsent(subscription.agent(), subscription);
            if (sibling != null && !sibling.distribution().equals(subscription.distribution())) {
                throw requireNonNull(entries.get(subscription.name()))
                        .error(
                                "subscriptions \"%s\" and \"%s\" share a distribution agent, and differ in `distribution`. Give both the same, or give one `agent: independent`"
                                        .formatted(sibling.name(), subscription.name()));
            }
        }
    }
}
