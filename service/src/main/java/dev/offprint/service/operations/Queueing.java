package dev.offprint.service.operations;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.offprint.broker.Broker;
import dev.offprint.broker.BrokerNotes;
import dev.offprint.broker.plan.BrokerQueue;
import dev.offprint.broker.plan.Plan;
import dev.offprint.broker.site.Desk;
import dev.offprint.broker.site.Message;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.service.access.Denial;
import dev.offprint.service.access.Rights;
import dev.offprint.service.access.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What an operator does with the broker's queues. */
public final class Queueing {
    private static final String ONE = "/api/queues/{name}/conversations/{handle}";
    private static final int USUAL_ROWS = 50;
    private static final int MOST_ROWS = 1000;

    /** A server that can't be asked, or a part of the distributor's work that is failing. */
    public record Trouble(String subject, String message) {}

    /** With {@code complete} false, a server couldn't be asked, and its queues are left out. */
    public record Report(
            boolean complete,
            List<Desk.OfQueue> queues,
            List<Desk.Transmission> transmissions,
            List<Trouble> troubles) {}

    public record OfQueue(String name, @Nullable Integer limit) {}

    public record Conversations(String server, List<Desk.Conversation> conversations) {}

    public record OfConversation(
            String name, String handle, @Nullable Integer limit) {}

    public record Retrying(String name, String handle) {}

    /** The far side gets an error with this code, which is above zero, and this description. */
    public record Ending(
            String name,
            String handle,
            @Nullable Integer code,
            @Nullable String description) {}

    public static final Operation<Operation.Nothing, Report> QUEUES = Operation.reading(
            "/api/queues",
            "The depth, oldest message and conversations of each queue, and what waits to be transmitted",
            Role.VIEWER,
            Operation.Nothing.class,
            new TypeReference<>() {},
            (call, none) -> report(call));

    public static final Operation<OfQueue, Conversations> CONVERSATIONS = Operation.reading(
            "/api/queues/{name}/conversations",
            "A queue's conversations, the parked ones first",
            Role.VIEWER,
            OfQueue.class,
            new TypeReference<>() {},
            (call, input) -> on(
                    call,
                    queue(call, input.name()).server(),
                    desk -> new Conversations(
                            desk.server().name(), desk.conversations(input.name(), limit(input.limit())))));

    public static final Operation<OfConversation, List<Message>> MESSAGES = Operation.reading(
            ONE,
            "The messages that wait for a conversation, with the start of each body",
            Role.OWNER,
            OfConversation.class,
            new TypeReference<>() {},
            (call, input) -> on(
                    call,
                    managedServer(call, input.name()),
                    desk -> desk.messages(input.name(), uuid(input.handle()), limit(input.limit()))));

    public static final Operation<Retrying, Operation.Done> RETRY = Operation.changing(
            Operation.Method.POST,
            ONE + "/retry",
            "Puts a parked conversation's messages back in its queue",
            Role.OWNER,
            Retrying.class,
            Operation.DONE,
            input -> "retry conversation " + input.handle() + " of queue " + input.name(),
            (call, input) -> on(call, managedServer(call, input.name()), desk -> {
                desk.retry(input.name(), uuid(input.handle()));
                return Operation.Done.of("conversation " + input.handle() + ": its messages are back in the queue");
            }));

    public static final Operation<Ending, Operation.Done> END = Operation.changing(
            Operation.Method.POST,
            ONE + "/end",
            "Ends a conversation with an error, and discards the messages that wait for it",
            Role.OWNER,
            Ending.class,
            Operation.DONE,
            input -> "end conversation " + input.handle() + " of queue " + input.name(),
            (call, input) -> on(call, managedServer(call, input.name()), desk -> {
                desk.end(
                        input.name(),
                        uuid(input.handle()),
                        requireNonNullElse(input.code(), Desk.OPERATOR_ERROR),
                        requireNonNullElse(input.description(), "an operator ended the conversation"));
                return Operation.Done.of("conversation " + input.handle() + ": ended with an error");
            }));

    static final List<Operation<?, ?>> ALL = List.of(QUEUES, CONVERSATIONS, MESSAGES, RETRY, END);

    private Queueing() {}

    private static Report report(Call call) {
        List<Desk.OfQueue> queues = new ArrayList<>();
        List<Desk.Transmission> transmissions = new ArrayList<>();
        List<Trouble> troubles = new ArrayList<>();
        for (Server server : Broker.planOf(call.configuration()).servers()) {
            boolean manages = call.caller().manages(server.name());
            try (Desk desk = new Desk(server, call.lifetime())) {
                queues.addAll(desk.queues());
                desk.transmissions()
                        .forEach(each -> transmissions.add(new Desk.Transmission(
                                each.from(),
                                each.to(),
                                each.messages(),
                                each.oldest(),
                                veiled(each.reason(), manages))));
            } catch (ReplicationException e) {
                troubles.add(new Trouble("queues of " + server, veiled(e.message(), manages)));
            }
        }
        boolean complete = troubles.isEmpty();
        if (call.office().monitor().isPresent() || call.office().isRunning()) {
            BrokerNotes.in(call.catalog()).troubles().all().forEach((subject, message) -> {
                if (troubles.stream().noneMatch(known -> known.subject().equals(subject))) {
                    troubles.add(
                            new Trouble(subject, veiled(message, call.caller().isAdmin())));
                }
            });
        }
        return new Report(complete, queues, transmissions, troubles);
    }

    private static String veiled(String words, boolean mayRead) {
        return String.valueOf(Rights.veiled(words, mayRead));
    }

    private static <T> T on(Call call, Server server, Function<Desk, T> work) {
        try (Desk desk = new Desk(server, call.lifetime())) {
            return work.apply(desk);
        }
    }

    private static BrokerQueue queue(Call call, String name) {
        Plan plan = Broker.planOf(call.configuration());
        return Optional.ofNullable(plan.queues().get(name))
                .filter(queue -> plan.isOwn(queue.server()))
                .orElseThrow(() -> Denial.unknown("queue", name));
    }

    static Server managedServer(Call call, String queue) {
        return call.rights().managedServer(queue(call, queue).server().name());
    }

    static UUID uuid(String text) {
        if (!text.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
            throw ReplicationException.usage("a conversation's handle, like a group's id, is a UUID");
        }
        return UUID.fromString(text);
    }

    private static int limit(@Nullable Integer given) {
        return Operation.limit(given, USUAL_ROWS, MOST_ROWS);
    }
}
