package dev.offprint.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.ReplicationException;
import dev.offprint.linked.LinkedSession;
import dev.offprint.linked.parse.Script;
import dev.offprint.service.access.Caller;
import dev.offprint.service.linked.JsonRows;
import dev.offprint.service.linked.Recovering;
import dev.offprint.service.linked.Visitors;
import dev.offprint.service.operations.Querying;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "query",
        description = "Run SQL over the linked servers. With no SQL, read it from standard input, or be a shell.")
final class QueryCommand implements Subcommand {
    @Parameters(arity = "0..1", paramLabel = "SQL", description = "Statements, with semicolons between them.")
    @Nullable
    String sql;

    @Option(names = "--csv", description = "Print each result as CSV.")
    boolean csv;

    @Option(names = "--json", description = "Print each result as an array of objects.")
    boolean json;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "Cancel a statement after this long (10m); 0 never does.")
    @Nullable
    String timeout;

    @Override
    public int run(Offprint offprint) {
        if (csv && json) {
            throw ReplicationException.usage("give either --csv or --json");
        }
        Terminal terminal = offprint.terminal();
        Supplier<ResultPrinter> printers = () -> csv
                ? new ResultPrinter.AsCsv(terminal)
                : json ? new ResultPrinter.AsJson(terminal) : new ResultPrinter.AsTable(terminal);
        boolean shell = sql == null && Terminal.isInteractive();
        if (offprint.isRemote()) {
            QueryShell.Runner runner = (script, printer, lifetime) -> JsonRows.replay(
                    offprint.distributor(lifetime)
                            .call(Querying.QUERY, new Querying.Query(script, List.of(), timeout, null, null)),
                    printer);
            return shell
                    ? new QueryShell(terminal, printers, runner, null).run()
                    : once(runner, printers.get(), terminal);
        }
        Recovering.once(offprint.office(), offprint.lifetime());
        try (LinkedSession session = offprint.office().linked().open(Visitors.of(Caller.local(), null))) {
            session.setTimeout(Querying.timeout(timeout));
            return shell
                    ? new QueryShell(
                                    terminal,
                                    printers,
                                    (script, printer, lifetime) -> printer.play(session, script, List.of(), lifetime),
                                    session)
                            .run()
                    : once(
                            (script, printer, lifetime) -> printer.playWhole(session, script, List.of(), lifetime),
                            printers.get(),
                            terminal);
        }
    }

    /** It may have struck a commit. */
    @Override
    public String interruption(ReplicationException failure) {
        return "interrupted: " + failure.message();
    }

    private int once(QueryShell.Runner runner, ResultPrinter printer, Terminal terminal) {
        try {
            String script = sql != null ? sql : new String(terminal.in().readAllBytes(), UTF_8);
            if (Script.statements(script).isEmpty()) {
                throw ReplicationException.usage(
                        "give a statement, as in offprint query \"select * from shop.orders\"");
            }
            printer.print(() -> runner.run(script, printer, terminal.lifetime()));
            return 0;
        } catch (IOException e) {
            throw ReplicationException.usage("can't read standard input: " + e.getMessage());
        }
    }
}
