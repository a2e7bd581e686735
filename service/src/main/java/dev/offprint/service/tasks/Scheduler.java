package dev.offprint.service.tasks;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.config.Schedule;
import dev.offprint.core.history.History;
import dev.offprint.core.history.Run;
import dev.offprint.core.history.Work;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Starts each task when it is due or asked for, and never while its last run goes on. */
public final class Scheduler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
    private static final Duration HISTORY_OF_THE_GONE = Duration.ofDays(30);

    /** Runs a task to its end. */
    public interface Runner {
        List<String> run(Task task, BooleanSupplier cancelled, Lifetime lifetime);
    }

    private record Active(
            Task task,
            Instant began,
            Turn turn,
            AtomicBoolean cancelled,
            Lifetime lifetime,
            CompletableFuture<Turn.Ending> ended) {}

    private final Shelf<Turn> turns;
    private final History history;
    private final Clock clock;
    private final Runner runner;
    private final Function<String, Lifetime> tenures;
    private final Lifetime lifetime;
    private final Map<String, Active> active = new HashMap<>();
    private Set<String> known = Set.of();

    /** @param tenures for a task's name, a lifetime that has ended unless the task is this process's */
    public Scheduler(Catalog catalog, Clock clock, Runner runner, Function<String, Lifetime> tenures, Lifetime parent) {
        this.tenures = tenures;
        this.turns = Board.turnsIn(catalog);
        this.history = new History(catalog, clock, History.Keeping.AT_END);
        this.clock = clock;
        this.runner = runner;
        this.lifetime = parent.child();
    }

    /** Looks at the clock and at what users have asked for, and starts, ends and queues runs accordingly. */
    public synchronized void tick(Map<String, Task> tasks, int concurrentTasks) {
        Instant now = clock.instant();
        List.copyOf(active.values()).stream()
                .filter(run -> run.ended().isDone())
                .forEach(run -> finish(run, now));
        Map<String, Turn> stored = turns.all();
        forgetTheGone(tasks, stored, now);
        List<Map.Entry<Task, Turn>> queue = new ArrayList<>();
        for (Task task : tasks.values()) {
            Turn turn = stored.getOrDefault(task.name(), Turn.NEW);
            Active run = active.get(task.name());
            if (run != null) {
                if (turn.cancelled()) {
                    cancel(run);
                }
                continue;
            } else if (tenures.apply(task.name()).hasEnded()) {
                continue;
            }
            Turn.Plan plan = new Planning(task, clock.getZone()).reviewed(turn.plan(), now);
            Turn planned = turn.planned(plan);
            if (turn.cancelled()) {
                withdraw(task, planned, now);
            } else if (planned.isDue(now) || turn.asked() > turn.served()) {
                queue.add(Map.entry(task, planned));
            } else if (!planned.in(Turn.State.IDLE, now).equals(turn)) {
                change(task, old -> old.planned(plan).in(Turn.State.IDLE, now));
            }
        }
        queue.sort(Comparator.comparingLong(
                entry -> entry.getValue().in(Turn.State.QUEUED, now).sinceMillis()));
        for (Map.Entry<Task, Turn> entry : queue) {
            Task task = entry.getKey();
            boolean starts = task.isReplication()
                    || active.values().stream()
                                    .filter(run -> !run.task().isReplication())
                                    .count()
                            < concurrentTasks;
            change(
                    task,
                    old -> old.planned(entry.getValue().plan())
                            .in(Turn.State.QUEUED, now)
                            .in(starts ? Turn.State.RUNNING : Turn.State.QUEUED, now));
            if (starts) {
                start(task, entry.getValue(), now);
            }
        }
    }

    private void forgetTheGone(Map<String, Task> tasks, Map<String, Turn> stored, Instant now) {
        active.values().stream()
                .filter(run -> !tasks.containsKey(run.task().name()))
                .forEach(Scheduler::cancel);
        // Another node may know of a task sooner than this one.
        if (tenures.apply(Work.CLEANUP.word()).hasEnded()) {
            return;
        }
        stored.keySet().stream()
                .filter(name -> !tasks.containsKey(name) && !active.containsKey(name))
                .forEach(turns::remove);
        if (!known.equals(tasks.keySet())) {
            history.forget(name -> !tasks.containsKey(name), now.minus(HISTORY_OF_THE_GONE));
            known = Set.copyOf(tasks.keySet());
        }
    }

    private void start(Task task, Turn turn, Instant now) {
        Lifetime own = lifetime.child();
        own.onEnd(tenures.apply(task.name()).onEnd(own::close)::close);
        AtomicBoolean cancelled = new AtomicBoolean();
        CompletableFuture<Turn.Ending> ended = new CompletableFuture<>();
        active.put(task.name(), new Active(task, now, turn, cancelled, own, ended));
        var unused = Threads.start(
                        "task " + task.name(),
                        () -> ended.complete(
                                new Turn.Ending(Run.Outcome.SUCCEEDED, runner.run(task, cancelled::get, own))))
                .whenComplete((done, thrown) -> {
                    if (thrown != null) {
                        ReplicationException failure = ReplicationException.of(thrown);
                        ended.complete(
                                cancelled.get()
                                        ? new Turn.Ending(Run.Outcome.CANCELLED, List.of("it was cancelled"))
                                        : new Turn.Ending(
                                                own.hasEnded()
                                                        ? Run.Outcome.INTERRUPTED
                                                        : failure.kind() == ReplicationException.Kind.WAITING
                                                                ? Run.Outcome.SKIPPED
                                                                : Run.Outcome.FAILED,
                                                List.of(failure.message())));
                    }
                    own.close();
                });
    }

    private static void cancel(Active run) {
        if (!run.cancelled().getAndSet(true)) {
            // Aborting a statement talks to its server, which must not hold up the other tasks.
            var unused = Threads.start("cancel " + run.task().name(), run.lifetime()::close);
        }
    }

    private void withdraw(Task task, Turn turn, Instant now) {
        Turn.Ending ending = new Turn.Ending(Run.Outcome.CANCELLED, List.of("it was cancelled"));
        history.tentative(List.of(task.name()), null).end(ending.outcome(), null);
        change(task, old -> old.planned(next(task, turn, now, now, ending)).ended(turn.asked(), ending));
    }

    private void finish(Active run, Instant now) {
        Turn.Ending ending = run.ended().join();
        Task task = run.task();
        if (ending.outcome() != Run.Outcome.INTERRUPTED) {
            change(
                    task,
                    old -> old.planned(next(task, run.turn(), run.began(), now, ending))
                            .ended(run.turn().asked(), ending));
            LOG.atLevel(
                            ending.outcome() == Run.Outcome.FAILED
                                    ? Level.ERROR
                                    : task.schedule().equals(Schedule.CONTINUOUS) ? Level.DEBUG : Level.INFO)
                    .log(
                            "task {} {}{}",
                            task.name(),
                            ending.outcome().word(),
                            ending.outcome() == Run.Outcome.FAILED ? ": " + String.join("; ", ending.lines()) : "");
        }
        active.remove(task.name());
    }

    private Turn.@Nullable Plan next(Task task, Turn turn, Instant began, Instant now, Turn.Ending ending) {
        Turn.Plan plan = turn.plan();
        return plan != null && turn.isDue(began)
                ? new Planning(task, clock.getZone()).after(plan, began, now, ending.outcome())
                : plan;
    }

    private void change(Task task, UnaryOperator<Turn> change) {
        turns.update(task.name(), old -> change.apply(old.orElse(Turn.NEW)));
    }

    /** Waits for the runs of tasks that have gone to another node. One that is interrupted stays due there. */
    public synchronized void shed() {
        for (Active run : List.copyOf(active.values())) {
            try {
                if (run.lifetime().hasEnded()) {
                    finish(run, clock.instant());
                }
            } catch (ReplicationException e) {
                active.remove(run.task().name());
                LOG.debug("the end of task {} can't be recorded", run.task().name(), e);
            }
        }
    }

    /** A run that this interrupts stays due. */
    @Override
    public synchronized void close() {
        lifetime.close();
        List.copyOf(active.values()).forEach(run -> finish(run, clock.instant()));
    }
}
