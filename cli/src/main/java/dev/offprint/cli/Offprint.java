package dev.offprint.cli;

import static java.util.Objects.requireNonNull;

import ch.qos.logback.classic.Level;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Configuration;
import dev.offprint.service.Status;
import dev.offprint.service.access.Caller;
import dev.offprint.service.config.ConfigurationFile;
import dev.offprint.service.operations.Distributing;
import dev.offprint.service.operations.Office;
import dev.offprint.service.operations.Operation;
import dev.offprint.service.operations.Watching;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands, their shared options and their exit codes. */
@Command(
        name = "offprint",
        description = "Keeps copies of database tables in step, from the publisher's own log.",
        footer = "%nExit codes: 0 success, 1 the work failed, 2 a wrong call or configuration.",
        versionProvider = Version.class,
        synopsisSubcommandLabel = "COMMAND")
public final class Offprint {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            CopyCommand.class,
            InitCommand.class,
            CheckCommand.class,
            PublicationsCommand.class,
            SyncCommand.class,
            RunCommand.class,
            StatusCommand.class,
            WaitCommand.class,
            SteeringCommands.Pause.class,
            SteeringCommands.Resume.class,
            BrowseCommand.class,
            TailCommand.class,
            ChangesCommand.class,
            SkipCommand.class,
            DdlCommand.class,
            ValidateCommand.class,
            QueryCommand.class,
            TransactionsCommand.class,
            SteeringCommands.Refresh.class,
            SnapshotCommand.class,
            SteeringCommands.Reinitialize.class,
            PromoteCommand.class,
            SteeringCommands.Drop.class,
            QueuesCommand.class,
            TasksCommand.class,
            HistoryCommand.class,
            AlertsCommand.class,
            UserCommand.class,
            TokenCommand.class,
            StoreCommands.Trail.class,
            StoreCommands.Backup.class,
            StoreCommands.Store.class,
            NodesCommand.class,
            StoreCommands.ExportAll.class);

    private static final Pattern URL = Pattern.compile("\\S*://\\S*|offprint_\\w{61}|(?i)password=\\S*");

    @Mixin
    private Whereabouts whereabouts = new Whereabouts();

    @Option(
            names = {"-v", "--verbose"},
            scope = CommandLine.ScopeType.INHERIT,
            description = "Say more, with stack traces.")
    private boolean verbose;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private final Terminal terminal;
    private @Nullable Office office;
    private boolean needsFile = true;

    private Offprint(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Every command with its options, to be read and not run. */
    public static CommandLine commands() {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        CommandLine line = new CommandLine(
                new Offprint(new Terminal(InputStream.nullInputStream(), nowhere, nowhere, new Lifetime())));
        COMMANDS.forEach(line::addSubcommand);
        return line;
    }

    /** Runs one command, and returns its exit code. */
    public static int execute(Terminal terminal, String... arguments) {
        Offprint root = new Offprint(terminal);
        CommandLine line = new CommandLine(root);
        // Reading the options of them all would slow every start.
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> arguments.length > 0
                        && requireNonNull(command.getAnnotation(Command.class))
                                .name()
                                .equals(arguments[0]))
                .toList();
        (named.isEmpty() ? COMMANDS : named).forEach(line::addSubcommand);
        return line.setOut(terminal.out())
                .setErr(terminal.err())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionStrategy(root::run)
                .setParameterExceptionHandler((mistake, given) -> root.refuse(mistake))
                .execute(arguments);
    }

    private int run(CommandLine.ParseResult parsed) {
        if (CommandLine.printHelpIfRequested(parsed)) {
            return 0;
        }
        CommandLine last =
                parsed.asCommandLineList().get(parsed.asCommandLineList().size() - 1);
        if (!(last.getCommandSpec().userObject() instanceof Subcommand command)) {
            last.usage(terminal.err());
            return 2;
        }
        Logging.setLevel(verbose ? Level.DEBUG : Level.INFO);
        try {
            int code = command.run(this);
            if (terminal.out().checkError() && !command.endsWithItsReader()) {
                throw ReplicationException.stop(Terminal.UNWRITABLE);
            }
            return code;
        } catch (RuntimeException | OutOfMemoryError thrown) {
            ReplicationException failure = ReplicationException.of(thrown);
            terminal.err()
                    .println("offprint: "
                            + (terminal.lifetime().hasEnded() ? command.interruption(failure) : failure.message()));
            if (verbose) {
                thrown.printStackTrace(terminal.err());
            }
            return failure.kind() == ReplicationException.Kind.USAGE ? 2 : 1;
        } finally {
            Optional.ofNullable(office).ifPresent(Office::close);
        }
    }

    private int refuse(CommandLine.ParameterException mistake) {
        // A misplaced argument is repeated in the message, and may be a URL with a password.
        terminal.err()
                .println("offprint: "
                        + URL.matcher(String.valueOf(mistake.getMessage())).replaceAll("<url>"));
        CommandLine.UnmatchedArgumentException.printSuggestions(mistake, terminal.err());
        terminal.err()
                .println("Try `" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help`.");
        return 2;
    }

    Path file() {
        return whereabouts.file();
    }

    ConfigurationFile fileOrNone() {
        return whereabouts.open(true);
    }

    /** For a command that makes sense in an empty folder. */
    void needNoFile() {
        needsFile = false;
    }

    /** Of this machine's file and store. */
    Office office() {
        if (office == null) {
            office = new Office(whereabouts.open(!needsFile));
        }
        return office;
    }

    Configuration configuration() {
        return office().settings().configuration();
    }

    boolean isRemote() {
        return whereabouts.url().isPresent();
    }

    /** A path as the distributor is to take it. */
    String atDistributor(Path path) {
        return (isRemote() ? path : path.toAbsolutePath()).toString();
    }

    Distributing distributor(Lifetime lifetime) {
        return isRemote() ? whereabouts.remote(lifetime) : office().as(Caller.local(), lifetime);
    }

    <I extends Record, O> O call(Operation<I, O> operation, I input) {
        return distributor(lifetime()).call(operation, input);
    }

    /** Prints what was done, and returns the exit code. */
    <I extends Record> int tell(Operation<I, Operation.Done> operation, I input) {
        call(operation, input).lines().forEach(this::print);
        return 0;
    }

    /** Fails if there is no such subscription, nor one left over. */
    Status.OfSubscription status(String subscription) {
        return call(Watching.STATUS, new Watching.Which(subscription))
                .subscriptions()
                .get(0);
    }

    Terminal terminal() {
        return terminal;
    }

    Lifetime lifetime() {
        return terminal.lifetime();
    }

    void print(String line) {
        terminal.out().println(line);
    }
}
