package dev.offprint.core.events;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.apply.Assignment;
import dev.offprint.core.apply.Omissions;
import dev.offprint.core.apply.Watchdog;
import dev.offprint.core.config.AgentSettings;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.journal.Journal;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Transaction;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes stored transactions to one open sink, and commits them with its progress.
 *
 * <p>A commit holds whole transactions, unless the sink can't keep one open for long enough or the user asks for splitting. The
 * progress then counts the commands that are done, so that none is delivered twice.
 */
final class Dispatch {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatch.class);
    private static final long LONGEST_GROUP_NANOS = Duration.ofSeconds(1).toNanos();

    /** Says that a group failed, and is to be tried again with more care through a new sink. */
    static final class Again extends RuntimeException {
        private final Care care;

        Again(Care care) {
            super(null, null, false, false);
            this.care = care;
        }

        Care care() {
            return care;
        }
    }

    /** Up to a place, groups have at most so many transactions; with none, each command is sent alone. */
    record Care(long until, long mostTransactions) {
        static final Care NONE = new Care(0, Long.MAX_VALUE);
    }

    private final Assignment assignment;
    private final Subscription subscription;
    private final Feed feed;
    private final Sink sink;
    private final Watchdog watchdog;
    private final Care care;
    private final Omissions omissions;
    private final String mark;
    private final long skipped;

    private Progress progress;
    private Lineup lineup;
    private Translator translator;
    private Set<Name> replaced = Set.of();
    private final Feed.Reader reader;
    private long passed;
    private long commands;
    private long added;
    private boolean altered;
    private AgentStatus.@Nullable Latency latency;

    Dispatch(
            Assignment assignment,
            Feed feed,
            Sink sink,
            Watchdog watchdog,
            Care care,
            Progress progress,
            Lineup lineup) {
        this.assignment = assignment;
        this.subscription = assignment.subscriptions().get(0);
        this.feed = feed;
        this.sink = sink;
        this.watchdog = watchdog;
        this.care = care;
        this.progress = progress;
        this.lineup = lineup;
        omissions = new Omissions(assignment.journal(), progress.position().epoch());
        mark = Sink.Order.of(assignment.id().store(), subscription).mark();
        skipped = assignment.journal().skipped(progress.position());
        translator = translator();
        passed = progress.position().place();
        reader = feed.read(passed);
    }

    private Translator translator() {
        Deliver deliver = subscription.deliver();
        Deliver.Before before =
                deliver instanceof Deliver.Events events ? events.style().before() : Deliver.Before.COMBINED;
        Translator next = new Translator(subscription, before, lineup.members(), this::add);
        next.replacing(replaced);
        return next;
    }

    Lineup lineup() {
        return lineup;
    }

    Progress progress() {
        return progress;
    }

    /** The place up to which nothing is left to deliver. */
    long passed() {
        return passed;
    }

    /** The same, of a feed that had a head before the last step. */
    long reached(long head) {
        return Math.max(passed, reader.before(head));
    }

    AgentStatus.@Nullable Latency latency() {
        return latency;
    }

    /** Whether the log has changed the lineup since this was last asked. */
    boolean takeAltered() {
        boolean was = altered;
        altered = false;
        return was;
    }

    void replacing(Set<Name> arrivals) {
        replaced = arrivals;
        translator.replacing(arrivals);
    }

    void add(Event event) {
        sink.add(event);
        added++;
    }

    /** Delivers one group of transactions at or before a place. False if none was waiting. */
    boolean step(long limit) {
        Transaction next = reader.peek();
        if (next == null || next.place() > limit) {
            return false;
        }
        AgentSettings settings = subscription.distribution();
        AgentSettings.Limit most =
                settings.commit().equals(AgentSettings.Limit.NONE) ? settings.read() : settings.commit();
        long allowed = next.place() <= care.until() ? care.mostTransactions() : Long.MAX_VALUE;
        List<String> route = next.route();
        long began = System.nanoTime();
        long transactions = 0;
        long all = 0;
        long place = passed;
        try {
            Transaction last;
            do {
                place = next.place();
                transactions++;
                last = deliver(next, allowed == 0);
                all += commands;
                passed = place;
                next = reader.peek();
            } while (next != null
                    && next.place() <= limit
                    && next.route().equals(route)
                    && transactions < allowed
                    && !most.isReached(transactions, all)
                    && !translator.hasChanged()
                    && System.nanoTime() - began < LONGEST_GROUP_NANOS);
            commands = 0;
            if (added > 0 || translator.hasChanged()) {
                long events = added;
                commit(Progress.Part.NONE);
                latency = AgentStatus.Latency.of(last);
                assignment.activity().delivered(transactions, events);
            }
            return true;
        } catch (ReplicationException e) {
            if (e.isTransient() || watchdog.hasFired()) {
                throw e;
            } else if (allowed > 0) {
                LOG.debug(
                        "delivering the transactions up to {} again, with more care: {}",
                        Position.format(place),
                        e.message());
                throw new Again(new Care(Math.max(place, care.until()), transactions / 2));
            }
            throw stop(e, place);
        } finally {
            watchdog.rest();
        }
    }

    private ReplicationException stop(ReplicationException failure, long place) {
        String message = "transaction %s, %s: %s%s"
                .formatted(
                        Position.format(place),
                        commands == 0 ? "as it committed" : "command " + commands,
                        failure.message(),
                        failure.message().contains("`offprint ")
                                        || failure.message().contains("article's")
                                ? ""
                                : ". Mend that and run `offprint resume` or `offprint sync`; or `offprint skip` passes over the transaction");
        assignment
                .journal()
                .stoppedAt(new Journal.Failure(
                        progress.position().at(place), commands == 0 ? null : Long.valueOf(commands), message));
        return ReplicationException.stop(message, failure);
    }

    /** Returns its last part. */
    private Transaction deliver(Transaction first, boolean alone) {
        long place = first.place();
        Progress.Part done = progress.part().place() == place ? progress.part() : Progress.Part.NONE;
        // What this sink's own writes did to rows would come back for ever.
        boolean returns = first.route().contains(mark);
        long split = subscription.distribution().splitCommands();
        Set<Name> told = place == skipped ? new HashSet<>() : Set.of();
        translator.begin(first, done.orders());
        commands = 0;
        for (Transaction part = first;
                ;
                part = requireNonNull(reader.peek(), "a transaction is readable only when all its parts are")) {
            for (Change change : part.changes()) {
                if (commands >= done.commands()
                        && commands > 0
                        && added > 0
                        && ((split > 0 && commands % split == 0) || sink.mustCommit())) {
                    LOG.info(
                            "{}: splitting transaction {} after command {}",
                            subscription.name(),
                            Position.format(place),
                            commands);
                    Map<String, Long> orders = translator.orders();
                    commit(new Progress.Part(place, commands, orders));
                    translator.begin(first, orders);
                }
                if (++commands <= done.commands() || (returns && !(change instanceof Change.OfSchema))) {
                    continue;
                }
                watchdog.tick();
                if (place == skipped && !(change instanceof Change.OfSchema || change instanceof Change.Stale)) {
                    skip(change, place, told);
                } else {
                    translator.translate(change);
                }
                if (alone) {
                    sink.flush();
                }
            }
            reader.advance();
            if (part.complete()) {
                return part;
            }
        }
    }

    private void skip(Change change, long place, Set<Name> told) {
        translator
                .reached(change)
                .forEach(cut -> omissions.add(subscription.name(), cut, change, place, commands, null));
        translator.omit(change, "the transaction was skipped", told);
    }

    /** Records that transactions were passed over, which isn't worth a commit for each. */
    void record() {
        if (passed > progress.position().place()) {
            commit(Progress.Part.NONE);
        }
    }

    /** Commits what was added with another lineup, at a place that nothing lies before. */
    void commit(Lineup next, long place) {
        passed = Math.max(passed, place);
        adopt(next);
        commit(progress.part().place() > passed ? progress.part() : Progress.Part.NONE);
    }

    void commit(Progress.Part part) {
        if (translator.hasChanged()) {
            altered = true;
            adopt(lineup.with(translator.members()));
        }
        watchdog.tick();
        if (omissions.isPending()) {
            sink.flush();
            omissions.enter();
        }
        progress = new Progress(progress.agent(), progress.position().at(passed), progress.lineup(), part);
        sink.commit(progress);
        watchdog.rest();
        added = 0;
    }

    private void adopt(Lineup next) {
        String id = new Lineups(assignment.journal())
                .put(
                        next,
                        progress.lineup(),
                        progress.position().at(passed),
                        position -> feed.gapAfter(position).isEmpty());
        progress = new Progress(progress.agent(), progress.position(), id, progress.part());
        lineup = next;
        translator = translator();
    }
}
