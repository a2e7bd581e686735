package dev.offprint.service.operations;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Publication;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.distributor.Registration;
import dev.offprint.core.distributor.Registry;
import dev.offprint.core.distributor.Request;
import dev.offprint.core.history.History;
import dev.offprint.service.Requests;
import dev.offprint.service.access.Denial;
import dev.offprint.service.access.Logins;
import dev.offprint.service.access.Rights;
import dev.offprint.service.config.Declaration;
import dev.offprint.service.config.Declared;
import dev.offprint.service.config.Mistake;
import dev.offprint.service.config.Reloader;
import dev.offprint.service.config.Section;
import dev.offprint.service.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One caller's dealings with one section of the configuration. */
record Declarations(Call call, Section section) {

    List<Declaration> list() {
        Configuration configuration = call.configuration();
        return call.settings().declared(section).values().stream()
                .filter(each -> section != Section.PUBLICATIONS
                        || call.rights()
                                .sees(requireNonNull(
                                        configuration.publications().get(each.name()))))
                .filter(each ->
                        section != Section.SUBSCRIPTIONS || call.rights().sees(configuration.subscription(each.name())))
                // It holds an admin's own SQL.
                .map(each -> call.caller().isAdmin() ? each : each.hiding("snapshot"))
                .toList();
    }

    Declaration get(String name) {
        return list().stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Denial.unknown(section.noun(), name));
    }

    Declaration put(String name, ObjectNode keys) {
        Settings settings = reloader().declare(with(name, keys), (before, after) -> {
            // Again, since another caller may have taken the name meanwhile.
            checkOld(new Rights(call.caller(), before), name);
            checkNew(before, after, name);
            if (section == Section.SUBSCRIPTIONS && !before.declared(section).containsKey(name)) {
                History.toRead(call.catalog()).forget(name);
            }
        });
        return requireNonNull(settings.declared(section).get(name));
    }

    /** The settings as they would be with this declared, if the caller may declare it. Nothing is changed. */
    Settings trial(String name, ObjectNode keys) {
        Settings settings = reloader().trial(with(name, keys));
        checkNew(call.settings(), settings, name);
        return settings;
    }

    /** What the keys refer to is looked up first as this caller sees it, since the file's reader sees everything. */
    private UnaryOperator<Declared> with(String name, ObjectNode keys) {
        if (section == Section.PUBLICATIONS || section == Section.SUBSCRIPTIONS) {
            if (given(keys, "distributor").findAny().isEmpty()) {
                given(keys, "publication").forEach(call.rights()::publication);
            }
            given(keys, "server").forEach(call.rights()::managedServer);
        }
        checkOld(call.rights(), name);
        return declared -> declared.with(section, name, keys, reloader().file().secrets());
    }

    private static Stream<String> given(ObjectNode keys, String key) {
        return keys.properties().stream()
                .filter(each -> each.getKey().equalsIgnoreCase(key)
                        && each.getValue().isValueNode()
                        && !each.getValue().isNull())
                .map(each -> each.getValue().asText());
    }

    private void checkOld(Rights rights, String name) {
        Configuration configuration = rights.settings().configuration();
        Declaration old = rights.settings().declared(section).get(name);
        Optional<String> server = section == Section.PUBLICATIONS
                ? Optional.ofNullable(configuration.publications().get(name))
                        .map(each -> each.server().name())
                : section == Section.SUBSCRIPTIONS
                        ? Optional.ofNullable(configuration.subscriptions().get(name))
                                .map(each -> each.server().name())
                                .or(() -> registration(name).map(Registration::subscriber))
                        : Optional.empty();
        if (server.filter(each -> !call.caller().manages(each)).isPresent()) {
            throw Denial.forbidden(
                    "the name \"" + name + "\" isn't free, and what has it is on a server that you don't own");
        } else if (old != null && old.origin() == Declaration.Origin.FILE) {
            throw ReplicationException.stop(
                    section.noun() + " \"" + name + "\" is in the file, and can be changed only there");
        } else if (old != null) {
            checkPrivileged(old);
        }
    }

    private void checkNew(Settings before, Settings after, String name) {
        Rights rights = new Rights(call.caller(), after);
        if (section == Section.PUBLICATIONS) {
            Server server = requireNonNull(after.configuration().publications().get(name))
                    .server();
            rights.requireGrant(server.name());
            Publication old = before.configuration().publications().get(name);
            if (old != null
                    && !old.server().equals(server)
                    && before.configuration().subscriptions().values().stream()
                            .anyMatch(each -> each.publication().equals(old))) {
                throw ReplicationException.stop(
                        "publication \"" + name + "\" has subscriptions, so it can't move to another server");
            }
        } else if (section == Section.SUBSCRIPTIONS) {
            Subscription subscription = rights.managed(name);
            if (registration(name)
                    .filter(known -> known.mode() != Registration.Mode.DROPPED
                            && !known.agent().equals(subscription.agent()))
                    .isPresent()) {
                throw ReplicationException.stop(
                        "subscription \"" + name
                                + "\" is set up, so its servers, its `agent`, what it delivers and whether it is a refresh can't change; delete it first");
            }
        }
        checkPrivileged(requireNonNull(after.declared(section).get(name)));
    }

    /** These run SQL of the caller's choice as the replication account, or take the distributor's disk and memory. */
    private void checkPrivileged(Declaration declaration) {
        boolean privileged = declaration.keys().has("snapshot")
                || declaration.keys().path("events").properties().stream()
                        .anyMatch(key -> key.getKey().equalsIgnoreCase("procedure"));
        if (privileged && !call.caller().isAdmin()) {
            throw Denial.forbidden(
                    "only an admin can make or change a subscription with `snapshot` or `events.procedure`");
        }
    }

    Operation.Done delete(String name, boolean force) {
        Optional<Registration> registered = section == Section.SUBSCRIPTIONS ? registration(name) : Optional.empty();
        if (registered.isPresent() && !call.settings().declared(section).containsKey(name)) {
            return Directing.drop(call, new Directing.Dropping(name, List.of(), force));
        }
        get(name);
        checkOld(call.rights(), name);
        registered.map(Registration::subscriber).ifPresent(call.rights()::requireGrant);
        if (section == Section.SERVERS
                && Registry.in(call.catalog()).subscriptions().all().values().stream()
                        .anyMatch(each -> each.publisher().equals(name)
                                || each.subscriber().equals(name))) {
            throw ReplicationException.stop("server \"" + name
                    + "\" has subscriptions; drop them first, so that what they put there is removed");
        }
        if (section == Section.DISTRIBUTORS
                && Registry.in(call.catalog()).subscriptions().all().values().stream()
                        .anyMatch(each -> each.publisher().startsWith(name + "/"))) {
            throw ReplicationException.stop("distributor \"" + name
                    + "\" has subscriptions; drop them first, so that it lets go of their changes");
        }
        Settings settings;
        try {
            settings = reloader()
                    .declare(
                            declared -> declared.without(section, name),
                            (before, after) -> checkOld(new Rights(call.caller(), before), name));
        } catch (ReplicationException e) {
            throw Mistake.behind(e)
                    .map(mistake -> ReplicationException.stop(section.noun() + " \"" + name + "\" is needed by `"
                            + mistake.path() + "`; change or delete that first"))
                    .orElse(e);
        }
        List<String> lines = new ArrayList<>(List.of("deleted " + section.noun() + " \"" + name + "\""));
        if (section == Section.SERVERS) {
            new Logins(call.catalog()).revokeGrants(name);
        } else if (section == Section.SUBSCRIPTIONS) {
            // Should this fail, it is left over, and can be deleted again.
            lines.addAll(Requests.steer(
                    settings.configuration(),
                    new Request(Request.Verb.FORGET, name, List.of(), force),
                    call.lifetime()));
        }
        return new Operation.Done(lines);
    }

    private Optional<Registration> registration(String name) {
        return Registry.in(call.catalog()).subscriptions().get(name);
    }

    private Reloader reloader() {
        return call.office().reloader();
    }
}
