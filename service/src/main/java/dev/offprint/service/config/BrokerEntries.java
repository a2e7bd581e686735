package dev.offprint.service.config;

import dev.offprint.broker.link.Peer;
import dev.offprint.broker.plan.BrokerQueue;
import dev.offprint.broker.plan.BrokerService;
import dev.offprint.broker.plan.Contract;
import dev.offprint.broker.plan.Plan;
import dev.offprint.broker.plan.Priority;
import dev.offprint.broker.site.SiteSessions;
import dev.offprint.core.config.Server;
import dev.offprint.service.pull.fetch.CalledPeer;
import dev.offprint.service.pull.fetch.Upstream;
import dev.offprint.service.pull.serve.PullerEngine;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Reads the section {@code broker}. */
final class BrokerEntries {
    private static final int LONGEST_NAME = 128;
    private static final int MOST_READERS = 64;
    private static final int MOST_ROLLBACKS = 100;

    private BrokerEntries() {}

    static Plan read(Entry.Keys root, Map<String, Server> servers, Map<String, Server> distributors) {
        Map<Server, Peer> peers = new HashMap<>();
        Entry.Keys keys = root.section("broker", "message_types", "contracts", "queues", "services", "priorities");
        Map<String, Contract.Validation> types = named(keys, "message_types", (name, entry) -> {
            if (name.startsWith("offprint/")) {
                throw entry.error(
                        "the message types that start with offprint/ are Offprint's own; give it another name");
            }
            return entry.keys("validation").choice("validation", Contract.Validation.NONE);
        });
        Map<String, Contract> contracts = named(keys, "contracts", (name, entry) -> contract(name, entry, types));
        Map<String, BrokerQueue> queues =
                named(keys, "queues", (name, entry) -> queue(name, entry, servers, distributors, peers));
        Map<String, BrokerService> services = named(keys, "services", (name, entry) -> {
            Entry.Keys service = entry.keys("queue", "contracts", "senders");
            return new BrokerService(
                    name,
                    service.required("queue").reference("queue", queues),
                    service.list("contracts").stream()
                            .map(each -> known(each, "contract", contracts))
                            .toList(),
                    roles(service, "senders"));
        });
        Plan plan = new Plan(queues, services, contracts, priorities(keys, contracts, services), peers);
        if (plan.servers().size() > 1 && peers.values().stream().anyMatch(Peer.Called.class::isInstance)) {
            throw keys.required("queues")
                    .error(
                            "another distributor knows this one by one server, so with a queue there, the queues here must be on one server");
        }
        return plan;
    }

    private static <T> Map<String, T> named(Entry.Keys keys, String key, BiFunction<String, Entry, T> reading) {
        Map<String, T> all = new LinkedHashMap<>();
        keys.named(key).forEach((name, entry) -> {
            if (name.isBlank() || name.length() > LONGEST_NAME || name.chars().anyMatch(Character::isISOControl)) {
                throw entry.error("a name can't be empty, longer than " + LONGEST_NAME
                        + " characters, or hold a control character");
            }
            all.put(name, reading.apply(name, entry));
        });
        return all;
    }

    private static Contract contract(String name, Entry entry, Map<String, Contract.Validation> types) {
        Contract contract = new Contract(new TreeMap<>(), new TreeMap<>());
        entry.named().forEach((type, sender) -> {
            Contract.Validation validation = types.get(type);
            if (validation == null) {
                throw sender.error(
                        "there is no message type \"" + type + "\"; declare it under `broker.message_types`");
            }
            String side = sender.oneOf(List.of("initiator", "target", "any"));
            if (!side.equals("target")) {
                contract.initiator().put(type, validation);
            }
            if (!side.equals("initiator")) {
                contract.target().put(type, validation);
            }
        });
        if (contract.initiator().isEmpty()) {
            throw entry.error(
                    "contract \"" + name + "\" needs a message type that the `initiator`, or `any`, may send");
        }
        return contract;
    }

    private static Server home(
            Entry.Keys keys, Map<String, Server> servers, Map<String, Server> distributors, Map<Server, Peer> peers) {
        Entry named = keys.required("server");
        if (keys.optional("distributor").isPresent()) {
            Server distributor = keys.required("distributor").reference("distributor", distributors);
            Upstream upstream = Upstream.of(distributor);
            URI url = URI.create(upstream.url());
            if (!url.getScheme().equalsIgnoreCase("https")
                    && !HostEntries.isLoopback(String.valueOf(url.getHost()).replaceAll("[\\[\\]]", ""))) {
                throw keys.required("distributor")
                        .error("dialogs are encrypted between distributors, so the `url` of \"" + distributor
                                + "\" must start with https://");
            }
            Server server = distributor.named(distributor + "/" + named.text());
            peers.put(server, new CalledPeer(upstream, named.text()));
            return server;
        }
        Server server = named.reference("server", servers);
        if (PullerEngine.is(server)) {
            peers.put(server, new Peer.Calling());
        } else if (!SiteSessions.isPostgres(server)) {
            throw named.error(
                    "a queue must be on a PostgreSQL server; an application on another engine reaches it through the API");
        }
        return server;
    }

    private static BrokerQueue queue(
            String name,
            Entry entry,
            Map<String, Server> servers,
            Map<String, Server> distributors,
            Map<Server, Peer> peers) {
        Entry.Keys keys = entry.keys("server", "distributor", "activation", "poison", "rollbacks", "receivers");
        Server server = home(keys, servers, distributors, peers);
        if (peers.containsKey(server)) {
            Stream.of("activation", "poison", "rollbacks", "receivers")
                    .forEach(key ->
                            keys.refuse(key, "`" + key + "` belongs in the file of the queue's own distributor"));
        }
        List<String> receivers = roles(keys, "receivers");
        return new BrokerQueue(
                name,
                server,
                keys.choice("poison", BrokerQueue.Poison.PARK),
                keys.optional("rollbacks")
                        .map(given -> given.count(2, MOST_ROLLBACKS))
                        .orElse(BrokerQueue.USUAL_ROLLBACKS),
                receivers,
                keys.optional("activation")
                        .map(given -> activation(given, receivers))
                        .orElse(null));
    }

    private static BrokerQueue.Activation activation(Entry entry, List<String> receivers) {
        Entry.Keys keys = entry.keys("procedure", "readers", "role");
        keys.optional("role").filter(role -> !receivers.contains(role.text())).ifPresent(role -> {
            throw role.error("the procedure's `role` must be among the queue's `receivers`");
        });
        return new BrokerQueue.Activation(
                keys.required("procedure").text(),
                keys.optional("readers")
                        .map(given -> given.count(1, MOST_READERS))
                        .orElse(1),
                keys.optional("role").map(Entry::text).orElse(null));
    }

    private static List<Priority> priorities(
            Entry.Keys keys, Map<String, Contract> contracts, Map<String, BrokerService> services) {
        List<Priority> all = new ArrayList<>();
        Set<Priority> covered = new HashSet<>();
        for (Entry entry : keys.list("priorities")) {
            Entry.Keys rule = entry.keys("contract", "local_service", "remote_service", "level");
            String contract = rule.optional("contract")
                    .map(given -> known(given, "contract", contracts))
                    .orElse(null);
            String local = rule.optional("local_service")
                    .map(given -> known(given, "service", services))
                    .orElse(null);
            String remote = rule.optional("remote_service")
                    .map(given -> known(given, "service", services))
                    .orElse(null);
            if (!covered.add(new Priority(contract, local, remote, 0))) {
                throw entry.error("another priority is for the same contract and services; remove one");
            }
            all.add(new Priority(contract, local, remote, rule.required("level").count(1, 10)));
        }
        return all;
    }

    private static String known(Entry entry, String kind, Map<String, ?> known) {
        var unused = entry.reference(kind, known);
        return entry.text();
    }

    private static List<String> roles(Entry.Keys keys, String key) {
        return keys.list(key).stream().map(Entry::text).toList();
    }
}
