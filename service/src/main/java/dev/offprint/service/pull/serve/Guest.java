package dev.offprint.service.pull.serve;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.cluster.Charge;
import dev.offprint.core.pull.Refusal;
import dev.offprint.service.access.Caller;
import dev.offprint.service.access.Denial;
import dev.offprint.service.http.Problem;
import dev.offprint.service.operations.Office;
import dev.offprint.service.pull.wire.Frame;
import dev.offprint.service.pull.wire.Link;
import dev.offprint.service.pull.wire.Malformed;
import dev.offprint.service.pull.wire.Question;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The distributor's end of one link. Each call has a thread, and the token is checked again for as long as it lasts. */
final class Guest {
    private static final Logger LOG = LoggerFactory.getLogger(Guest.class);
    private static final int BACKLOG = 16;
    private static final int MOST_CALLS = 64;
    private static final Duration TICK = Duration.ofMillis(500);

    private final Office office;
    private final String token;
    private final Lifetime listener;
    private final Link link;
    private final Map<Integer, Reply> replies = new ConcurrentHashMap<>();
    private volatile Caller caller;
    private volatile @Nullable Answering answering;
    private boolean greeted;

    Guest(Office office, String token, Caller caller, Lifetime listener) {
        this.office = office;
        this.token = token;
        this.caller = caller;
        this.listener = listener;
        link = new Link(BACKLOG, this::receive, listener);
    }

    /** What a puller may learn of a failure. */
    static ReplicationException told(ReplicationException failure) {
        return Denial.behind(failure).isPresent() ? failure : Refusal.veiled(failure);
    }

    Link link() {
        return link;
    }

    void start(Link.Transport transport) {
        link.start(transport);
        var unused = Threads.start("puller " + caller.name(), () -> {
            while (link.lifetime().sleep(TICK)) {
                try {
                    authenticate();
                    Optional.ofNullable(answering).ifPresent(known -> known.attend(link.heardMillis()));
                } catch (RuntimeException e) {
                    LOG.debug("a puller's link ends", e);
                    link.fail(told(ReplicationException.of(e)));
                }
            }
        });
    }

    /** The socket was closed, by the puller's choice or not. */
    void closed(boolean farewell) {
        if (farewell) {
            link.lifetime().close();
        } else {
            link.broke("it was cut");
        }
    }

    /** An unchanged caller keeps its identity, by which {@link Answering} knows that its pass still holds. */
    private void authenticate() {
        Caller now = office.gate().byToken(token);
        if (!now.equals(caller)) {
            caller = now;
        }
    }

    private void receive(Frame frame) {
        Optional<Reply> reply = Optional.ofNullable(replies.get(frame.call()));
        switch (frame.kind()) {
            case CALL -> call(frame);
            case CREDIT -> reply.ifPresent(each -> each.credit(frame.number()));
            case ACKNOWLEDGE -> reply.ifPresent(each -> each.acknowledge(frame.number()));
            case CANCEL -> reply.ifPresent(each -> each.lifetime().close());
            case BEAT, DATA, END, FAIL -> throw Malformed.because("a frame that only a distributor sends");
        }
    }

    private void call(Frame frame) {
        Question question = Malformed.parse(frame.body(), Question.class);
        if (replies.containsKey(frame.call()) || (question instanceof Question.Hello ? greeted : answering == null)) {
            throw Malformed.because("a call out of order");
        }
        greeted = true;
        if (replies.size() >= MOST_CALLS) {
            link.send(failure(frame.call(), Refusal.busy("a link can have " + MOST_CALLS + " calls")), link.lifetime());
            return;
        }
        Reply reply = new Reply(link, frame.call());
        replies.put(reply.number(), reply);
        var unused = Threads.start("pull for " + caller.name(), () -> answer(question, reply))
                .whenComplete((done, thrown) -> {
                    reply.lifetime().close();
                    replies.remove(reply.number());
                });
    }

    private void answer(Question question, Reply reply) {
        try {
            authenticate();
            if (question instanceof Question.Hello hello) {
                greet(hello);
            } else {
                Objects.requireNonNull(answering).answer(question, reply);
            }
            reply.out().flush();
            link.send(Frame.of(Frame.Kind.END, reply.number()), reply.lifetime());
        } catch (RuntimeException | OutOfMemoryError thrown) {
            LOG.debug("a puller's call failed", thrown);
            link.send(failure(reply.number(), ReplicationException.of(thrown)), reply.lifetime());
        }
    }

    private static Frame failure(int call, ReplicationException failure) {
        return Frame.of(Frame.Kind.FAIL, call, Problem.of(told(failure)));
    }

    private void greet(Question.Hello hello) {
        Duration timeout = Duration.ofMillis(hello.timeoutMillis());
        if (timeout.compareTo(Link.LEAST_TIMEOUT) < 0 || timeout.compareTo(Link.LONGEST_TIMEOUT) > 0) {
            throw Refusal.stop("the link's time-out is out of range");
        }
        link.setTimeout(timeout);
        Answering begun = new Answering(office, () -> caller, hello);
        link.lifetime().onEnd(() -> {
            if (listener.hasEnded()) {
                begun.visit().abandon();
            } else {
                begun.visit()
                        .leave(
                                link.heardMillis(),
                                link.failure()
                                        .map(ReplicationException::message)
                                        .orElse(null));
            }
        });

        Charge charge = office.monitor().orElseThrow().running().charge();
        Answering.duty(office.settings(), hello.publication())
                .filter(duty -> charge.isShared())
                .ifPresent(
                        duty -> link.lifetime()
                                .onEnd(charge.tenure(duty)
                                        .onEnd(() -> link.broke("its publisher has gone to another node"))::close));
        answering = begun;
    }
}
