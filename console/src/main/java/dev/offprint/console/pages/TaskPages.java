package dev.offprint.console.pages;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.offprint.console.edit.Desk;
import dev.offprint.console.edit.Editor;
import dev.offprint.console.edit.Entries;
import dev.offprint.console.edit.Key;
import dev.offprint.console.web.Choice;
import dev.offprint.console.web.Csv;
import dev.offprint.console.web.Form;
import dev.offprint.console.web.Routes;
import dev.offprint.console.web.Visit;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Schedule;
import dev.offprint.core.history.Work;
import dev.offprint.service.Status;
import dev.offprint.service.access.Role;
import dev.offprint.service.config.Section;
import dev.offprint.service.operations.Declaring;
import dev.offprint.service.operations.Operation;
import dev.offprint.service.operations.Scheduling;
import dev.offprint.service.tasks.Board;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** The tasks, their queue and their history. */
public final class TaskPages {
    private static final int RUNS_SHOWN = 200;
    private static final int RUNS_DOWNLOADED = 100_000;

    /** With what the caller may do to it. */
    public record Row(Board.OfTask task, boolean manages, boolean own) {
        /** One that runs for as long as the distributor does is no part of the queue. */
        private boolean isInQueue() {
            return task.state() == Board.State.QUEUED
                    || (task.state() == Board.State.RUNNING && !task.schedule().equals(Schedule.CONTINUOUS.text()));
        }
    }

    public record Tasks(Form form, List<Row> queue, List<Row> rows) {}

    public record Past(Form form, List<Board.OfRun> runs, boolean more) {}

    private TaskPages() {}

    public static void mount(Routes routes) {
        routes.get("/tasks", Role.VIEWER, TaskPages::tasks);
        routes.get("/tasks/history", Role.VIEWER, TaskPages::history);
        routes.get(
                "/tasks/history.csv",
                Role.VIEWER,
                visit -> visit.download(
                        "history.csv",
                        "text/csv",
                        Csv.of(
                                List.of("task", "started", "duration_ms", "rows", "outcome", "error"),
                                runs(visit, RUNS_DOWNLOADED).stream()
                                        .map(run -> List.of(
                                                run.task(),
                                                run.started(),
                                                String.valueOf(run.durationMs()),
                                                Objects.toString(run.rows(), ""),
                                                run.outcome().word(),
                                                requireNonNullElse(run.error(), ""))))));
        routes.post("/tasks/{name}/run", Role.OWNER, visit -> {
            visit.backTo("/tasks");
            visit.call(Scheduling.RUN, new Scheduling.Asking(visit.path("name"), false));
            visit.done(List.of("queued " + visit.path("name")), "/tasks");
        });
        routes.post("/tasks/{name}/cancel", Role.OWNER, visit -> {
            visit.backTo("/tasks");
            visit.done(
                    visit.call(Scheduling.CANCEL, new Operation.Named(visit.path("name")))
                            .lines(),
                    "/tasks");
        });
        new Editor(Section.TASKS, Desk.of(Declaring.TASKS), "/tasks", "/tasks", TaskPages::keys)
                .mount(routes, "It no longer runs, and its SQL is forgotten. Backups that it wrote stay.");
    }

    private static List<Key> keys(Visit visit) {
        return List.of(
                Key.of("schedule", "Schedule", Key.Kind.CODE)
                        .example("on-demand")
                        .hint("Or an interval, as in `10m`, or cron, as in `0 3 * * *`, by the distributor's clock."),
                Key.of("server", "Run SQL on server", Key.Kind.ONE)
                        .among(Choice.orNone("None: it is a backup", Entries.names(visit, Declaring.SERVERS))),
                Key.of("sql", "SQL", Key.Kind.LINES),
                Key.of("backup", "Or back up the store into this folder", Key.Kind.CODE),
                Key.of("keep", "Backups to keep", Key.Kind.TEXT).example("all"));
    }

    private static void tasks(Visit visit) {
        Map<String, String> subscribers = visit.subscriptions().stream()
                .collect(toMap(Status.OfSubscription::name, Status.OfSubscription::subscriber));
        List<Row> rows = visit.call(Scheduling.TASKS).stream()
                .map(task -> new Row(
                        task,
                        visit.caller().isAdmin()
                                || (task.work() != Work.SQL
                                        && visit.caller()
                                                .manages(
                                                        task.work() == Work.READ
                                                                ? task.subject()
                                                                : subscribers.getOrDefault(task.subject(), ""))),
                        task.work() == Work.SQL || task.work() == Work.BACKUP))
                .toList();
        String sought = visit.form().text("find").toLowerCase(Locale.ROOT);
        visit.show(
                "tasks",
                new Tasks(
                        visit.form(),
                        rows.stream().filter(Row::isInQueue).toList(),
                        rows.stream()
                                .filter(row -> row.task()
                                        .name()
                                        .toLowerCase(Locale.ROOT)
                                        .contains(sought))
                                .toList()));
    }

    private static void history(Visit visit) {
        Form form = visit.form();
        List<Board.OfRun> runs = List.of();
        try {
            runs = runs(visit, RUNS_SHOWN);
        } catch (ReplicationException e) {
            form = form.refusing(Form.WHOLE, e);
        }
        visit.about(form).show("history", new Past(form, runs, runs.size() == RUNS_SHOWN));
    }

    private static List<Board.OfRun> runs(Visit visit, int limit) {
        return visit.call(
                Scheduling.HISTORY,
                new Scheduling.Past(visit.form().given("of"), visit.form().has("failed"), limit));
    }
}
