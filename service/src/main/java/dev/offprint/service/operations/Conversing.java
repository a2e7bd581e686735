package dev.offprint.service.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.offprint.broker.site.Message;
import dev.offprint.broker.site.Visit;
import dev.offprint.broker.site.Visits;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Amounts;
import dev.offprint.service.access.Role;
import dev.offprint.service.config.Units;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The broker's functions, for an application on any engine. They run in a transaction that the distributor holds for it. */
final class Conversing {
    private static final String ONE = "/api/transactions/{id}";
    private static final Duration USUAL_LEASE = Duration.ofMinutes(1);
    private static final Duration LONGEST_LEASE = Duration.ofMinutes(10);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);
    private static final Duration LONGEST_TIME = Duration.ofDays(36_500);
    private static final int MOST_MESSAGES = 1000;

    /** It is in the queue's database, and is rolled back if it is idle for longer than the lease, such as 30s. */
    public record Opening(String queue, @Nullable String lease) {}

    public record Held(String id) {}

    public record Beginning(
            String id,
            String from,
            String to,
            String contract,
            @Nullable String lifetime,
            @Nullable String relatedConversation,
            @Nullable String relatedGroup,
            @Nullable Boolean encryption) {}

    public record Begun(String handle) {}

    /** With a sequence, it fails unless the message gets that number. */
    public record Sending(
            String id,
            String handle,
            String type,
            @Nullable String body,
            @Nullable String bodyBase64,
            @Nullable Long sequence) {}

    public record Sent(long sequence) {}

    public record Receiving(
            String id,
            String queue,
            @Nullable Integer top,
            @Nullable String timeout,
            @Nullable String conversation,
            @Nullable String conversationGroup) {}

    /** With no timeout, the timer is taken away. */
    public record Timing(String id, String handle, @Nullable String timeout) {}

    public record Closing(
            String id,
            String handle,
            @Nullable Integer errorCode,
            @Nullable String description,
            boolean cleanup) {}

    static final List<Operation<?, ?>> ALL = List.of(
            Operation.asking(
                    "/api/transactions",
                    "Opens a transaction for the broker's functions",
                    Role.OWNER,
                    Opening.class,
                    new TypeReference<Held>() {},
                    (call, input) -> new Held(call.office()
                            .visits()
                            .begin(
                                    call.caller().name(),
                                    Queueing.managedServer(call, input.queue()),
                                    lease(input.lease())))),
            Operation.asking(
                    ONE + "/begin-dialog",
                    "Begins a dialog",
                    Role.OWNER,
                    Beginning.class,
                    new TypeReference<Begun>() {},
                    (call, input) -> new Begun(visit(call, input.id())
                            .beginDialog(new Visit.Dialog(
                                    input.from(),
                                    input.to(),
                                    input.contract(),
                                    time("lifetime", input.lifetime(), LONGEST_TIME),
                                    uuid(input.relatedConversation()),
                                    uuid(input.relatedGroup()),
                                    requireNonNullElse(input.encryption(), true))))),
            Operation.asking(
                    ONE + "/send",
                    "Sends a message",
                    Role.OWNER,
                    Sending.class,
                    new TypeReference<Sent>() {},
                    (call, input) -> new Sent(visit(call, input.id())
                            .send(Queueing.uuid(input.handle()), input.type(), body(input), input.sequence()))),
            Operation.asking(
                    ONE + "/receive",
                    "Receives messages of one conversation group, and waits up to the timeout for some",
                    Role.OWNER,
                    Receiving.class,
                    new TypeReference<List<Message>>() {},
                    Conversing::receive),
            step(
                    "timer",
                    "Sets a conversation's timer",
                    Timing.class,
                    (call, input) -> visit(call, input.id())
                            .timer(Queueing.uuid(input.handle()), time("timeout", input.timeout(), LONGEST_TIME))),
            step(
                    "end-conversation",
                    "Ends this side of a dialog",
                    Closing.class,
                    (call, input) -> visit(call, input.id())
                            .end(
                                    Queueing.uuid(input.handle()),
                                    input.errorCode(),
                                    input.description(),
                                    input.cleanup())),
            step(
                    "commit",
                    "Commits the transaction",
                    Held.class,
                    (call, input) ->
                            visits(call, input.id()).commit(call.caller().name(), input.id())),
            step(
                    "rollback",
                    "Unsends what it has sent, and puts back what it has received",
                    Held.class,
                    (call, input) ->
                            visits(call, input.id()).rollback(call.caller().name(), input.id())));

    private Conversing() {}

    private static <I extends Record> Operation<I, Operation.Done> step(
            String word, String summary, Class<I> input, BiConsumer<Call, I> work) {
        return Operation.asking(ONE + "/" + word, summary, Role.OWNER, input, Operation.DONE, (call, given) -> {
            work.accept(call, given);
            return Operation.Done.of("done");
        });
    }

    /** The login may have lost its grant since the transaction began. */
    private static Visits visits(Call call, String id) {
        Visits visits = call.office().visits();
        visits.server(call.caller().name(), id)
                .ifPresent(server -> call.rights().requireGrant(server.name()));
        return visits;
    }

    private static Visit visit(Call call, String id) {
        return visits(call, id).get(call.caller().name(), id);
    }

    private static List<Message> receive(Call call, Receiving input) {
        int top = requireNonNullElse(input.top(), 1);
        if (top < 1 || top > MOST_MESSAGES) {
            throw ReplicationException.usage("`top` must be from 1 to " + MOST_MESSAGES);
        }
        return visit(call, input.id())
                .receive(
                        input.queue(),
                        top,
                        requireNonNullElse(time("timeout", input.timeout(), LONGEST_WAIT), Duration.ZERO),
                        uuid(input.conversation()),
                        uuid(input.conversationGroup()));
    }

    private static byte @Nullable [] body(Sending input) {
        String text = input.body();
        String base64 = input.bodyBase64();
        if (base64 == null) {
            return text == null ? null : text.getBytes(UTF_8);
        } else if (text != null) {
            throw ReplicationException.usage("give `body` or `body_base64`, and not both");
        }
        try {
            return Base64.getDecoder().decode(base64);
        } catch (IllegalArgumentException e) {
            throw ReplicationException.usage("`body_base64` isn't Base64");
        }
    }

    private static Duration lease(@Nullable String given) {
        Duration lease = requireNonNullElse(time("lease", given, LONGEST_LEASE), USUAL_LEASE);
        if (lease.toMillis() == 0) {
            throw ReplicationException.usage("`lease` must be longer than zero");
        }
        return lease;
    }

    private static @Nullable Duration time(String key, @Nullable String given, Duration longest) {
        return given == null
                ? null
                : Units.duration(given)
                        .filter(time -> time.compareTo(longest) <= 0)
                        .orElseThrow(() -> ReplicationException.usage("`" + key
                                + "` must be a time with its unit, as in 30s, of at most " + Amounts.time(longest)));
    }

    private static @Nullable UUID uuid(@Nullable String given) {
        return given == null ? null : Queueing.uuid(given);
    }
}
