package dev.offprint.console.pages;

import static java.util.stream.Collectors.toMap;

import dev.offprint.console.web.Csv;
import dev.offprint.console.web.Links;
import dev.offprint.console.web.Question;
import dev.offprint.console.web.Routes;
import dev.offprint.console.web.Visit;
import dev.offprint.core.validate.Difference;
import dev.offprint.core.validate.TableVerdict;
import dev.offprint.core.validate.Verdicts;
import dev.offprint.service.Validate;
import dev.offprint.service.access.Role;
import dev.offprint.service.operations.Inspecting;
import dev.offprint.service.operations.Operation;
import dev.offprint.service.operations.Tracing;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What validations have found, and repairs. */
public final class ValidationPages {
    /** A subscription, with its last validation if it has had one. */
    public record Result(String name, Verdicts.@Nullable Kept last) {
        public String path() {
            return Links.to("/validation", name);
        }

        public String state() {
            return last == null
                    ? "never validated"
                    : last.verdict().equal() ? "equal" : last.verdict().differs() ? "differs" : "not compared";
        }

        public List<TableVerdict> tables() {
            return last == null
                    ? List.of()
                    : last.verdict().tables().stream()
                            .sorted(Comparator.comparing(TableVerdict::equal))
                            .toList();
        }
    }

    public record Results(List<Result> all) {}

    private ValidationPages() {}

    public static void mount(Routes routes) {
        routes.get("/validation", Role.OWNER, visit -> visit.show("validations", new Results(results(visit))));
        routes.get("/validation/{name}", Role.OWNER, visit -> visit.show("validation", result(visit)));
        routes.get(
                "/validation/{name}/csv",
                Role.OWNER,
                visit -> visit.download(
                        "differences.csv",
                        "text/csv",
                        Csv.of(
                                List.of("table", "difference", "key", "column", "publisher", "subscriber"),
                                result(visit).tables().stream().flatMap(ValidationPages::rows))));
        routes.post("/validation/{name}/run", Role.OWNER, visit -> compare(visit, "Validating", Inspecting.VALIDATE));
        routes.get("/validation/{name}/repair", Role.OWNER, ValidationPages::askToRepair);
        routes.post("/validation/{name}/repair", Role.OWNER, visit -> compare(visit, "Repairing", Inspecting.REPAIR));
    }

    private static List<Result> results(Visit visit) {
        Map<String, Verdicts.Kept> kept = visit.call(Inspecting.VALIDATIONS).stream()
                .collect(toMap(each -> each.verdict().subscription(), each -> each));
        List<String> managed = TransactionPages.managed(visit);
        return visit.subscriptions().stream()
                .filter(each -> each.deliver().equals("rows") && managed.contains(each.name()))
                .map(each -> new Result(each.name(), kept.get(each.name())))
                .sorted(Comparator.comparing((Result each) -> !each.state().equals("differs"))
                        .thenComparing(Result::name))
                .toList();
    }

    private static Result result(Visit visit) {
        String name = visit.path("name");
        // It refuses whoever doesn't manage the subscription, in the service's own words.
        var unused = visit.call(Tracing.ARTICLES, new Operation.Named(name));
        return results(visit).stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElse(new Result(name, null));
    }

    private static Stream<List<String>> rows(TableVerdict table) {
        return table.differences().stream()
                .flatMap(row -> (row.columns().isEmpty() ? List.of(new Difference.Mismatch("", "", "")) : row.columns())
                        .stream()
                                .map(cell -> List.of(
                                        table.table(),
                                        row.kind().word(),
                                        row.key(),
                                        cell.column(),
                                        cell.publisher(),
                                        cell.subscriber())));
    }

    private static void askToRepair(Visit visit) {
        Result result = result(visit);
        Question.of(
                        "Repair " + result.name() + "?",
                        "Repair",
                        result.path(),
                        "The tables on server "
                                + SubscriptionPages.status(visit).subscriber()
                                + " are compared anew, and made equal to the publisher's in one transaction.",
                        "There, extra rows are deleted, changed values are overwritten, and missing rows are inserted.",
                        "A subscription that has stopped then goes on, from the present.")
                .listing(result.tables().stream()
                        .filter(table -> table.state() == TableVerdict.State.DIFFERS)
                        .map(table -> "%s, when last compared: %d extra, %d changed, %d missing"
                                .formatted(
                                        table.table(),
                                        table.counts().extra(),
                                        table.counts().changed(),
                                        table.counts().missing()))
                        .toList())
                .ask(visit);
    }

    private static void compare(Visit visit, String doing, Operation<Inspecting.Comparing, Validate.Report> operation) {
        String name = visit.path("name");
        visit.errand(
                doing + " " + name,
                Links.to("/validation", name),
                service -> service.call(operation, new Inspecting.Comparing(List.of(name), List.of()))
                                .equal()
                        ? List.of("subscription " + name + " is equal to its publisher")
                        : List.of());
    }
}
