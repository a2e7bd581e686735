package dev.offprint.service.operations;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.service.access.ApiTokens;
import dev.offprint.service.access.Audit;
import dev.offprint.service.access.Caller;
import dev.offprint.service.access.Denial;
import dev.offprint.service.access.Logins;
import dev.offprint.service.access.Role;
import dev.offprint.service.alerts.Alerting;
import dev.offprint.service.alerts.Channel;
import dev.offprint.service.alerts.Notice;
import dev.offprint.service.alerts.Operator;
import dev.offprint.service.config.Units;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Logins, tokens, the audit trail, and the care of the store. */
public final class Administering {
    private static final int USUAL_EVENTS = 100;
    private static final int MOST_EVENTS = 100_000;

    public record NewUser(String name, Role role, List<String> servers, String password) {}

    /** What is absent stays as it is. */
    public record UserChange(
            String name,
            @Nullable Role role,
            @Nullable List<String> servers,
            @Nullable String password) {}

    public record NewPassword(String current, String password) {}

    /** With no user, it is the caller's; with no {@code expires}, such as 90d, it lasts until it is revoked. */
    public record NewToken(
            @Nullable String user,
            @Nullable String label,
            @Nullable String expires) {}

    public record TokenId(String id) {}

    public record Trail(@Nullable String user, @Nullable Integer limit) {}

    /** A new folder on the distributor's machine. */
    public record Destination(String folder) {}

    public static final Operation<Operation.Nothing, Caller> ME = Operation.reading(
            "/api/me",
            "The caller's login",
            Role.VIEWER,
            Operation.Nothing.class,
            new TypeReference<>() {},
            (call, none) -> call.caller());

    public static final Operation<NewPassword, Operation.Done> PASSWORD = Operation.changing(
            Operation.Method.POST,
            "/api/me/password",
            "Changes the caller's password",
            Role.VIEWER,
            NewPassword.class,
            Operation.DONE,
            input -> "change own password",
            Administering::password);

    public static final Operation<Operation.Nothing, List<Logins.User>> USERS = Operation.reading(
            "/api/users",
            "Every login",
            Role.ADMIN,
            Operation.Nothing.class,
            new TypeReference<>() {},
            (call, none) -> logins(call).users());

    public static final Operation<NewUser, Logins.User> ADD_USER = Operation.changing(
            Operation.Method.POST,
            "/api/users",
            "Adds a login",
            Role.ADMIN,
            NewUser.class,
            new TypeReference<>() {},
            input -> "add login " + input.name() + " as " + input.role().word() + Operation.only(input.servers()),
            (call, input) -> logins(call)
                    .add(input.name(), input.role(), granted(call, input.servers()), input.password(), false));

    public static final Operation<UserChange, Logins.User> SET_USER = Operation.changing(
            Operation.Method.PUT,
            "/api/users/{name}",
            "Changes a login's role, servers or password",
            Role.ADMIN,
            UserChange.class,
            new TypeReference<>() {},
            input -> "change login " + input.name()
                    + (input.role() == null ? "" : ", to " + input.role().word())
                    + (input.servers() == null ? "" : ", servers " + input.servers())
                    + (input.password() == null ? "" : ", password"),
            (call, input) -> logins(call)
                    .set(
                            input.name(),
                            input.role(),
                            input.servers() == null ? null : granted(call, input.servers()),
                            input.password()));

    public static final Operation<Operation.Named, Operation.Done> REMOVE_USER = Operation.changing(
            Operation.Method.DELETE,
            "/api/users/{name}",
            "Removes a login, with its tokens",
            Role.ADMIN,
            Operation.Named.class,
            Operation.DONE,
            input -> "remove login " + input.name(),
            Administering::remove);

    public static final Operation<Operation.Nothing, List<ApiTokens.Token>> TOKENS = Operation.reading(
            "/api/tokens",
            "The caller's tokens; for an admin, everyone's",
            Role.VIEWER,
            Operation.Nothing.class,
            new TypeReference<>() {},
            (call, none) -> tokens(call));

    public static final Operation<NewToken, ApiTokens.Issued> ADD_TOKEN = Operation.changing(
            Operation.Method.POST,
            "/api/tokens",
            "Makes a token, whose secret is shown this once",
            Role.VIEWER,
            NewToken.class,
            new TypeReference<>() {},
            input -> "add a token" + (input.user() == null ? "" : " for " + input.user())
                    + (input.label() == null ? "" : ": " + input.label()),
            Administering::issue);

    public static final Operation<TokenId, Operation.Done> REVOKE_TOKEN = Operation.changing(
            Operation.Method.DELETE,
            "/api/tokens/{id}",
            "Revokes a token",
            Role.VIEWER,
            TokenId.class,
            Operation.DONE,
            input -> "revoke token " + idOf(input.id()),
            Administering::revoke);

    public static final Operation<Trail, List<Audit.Event>> AUDIT = Operation.reading(
            "/api/audit",
            "The audit trail, newest first",
            Role.ADMIN,
            Trail.class,
            new TypeReference<>() {},
            Administering::audit);

    public static final Operation<Destination, Operation.Done> BACKUP = Operation.changing(
            Operation.Method.POST,
            "/api/backup",
            "Writes a consistent copy of the store and its catalog",
            Role.ADMIN,
            Destination.class,
            Operation.DONE,
            input -> "back up the store to " + input.folder(),
            Administering::backUp);

    public static final Operation<Operation.Named, Operation.Done> TEST_OPERATOR = Operation.changing(
            Operation.Method.POST,
            "/api/operators/{name}/test",
            "Sends an operator a test notice",
            Role.ADMIN,
            Operation.Named.class,
            Operation.DONE,
            input -> "test operator " + input.name(),
            Administering::test);

    static final List<Operation<?, ?>> ALL = List.of(
            ME,
            PASSWORD,
            USERS,
            ADD_USER,
            SET_USER,
            REMOVE_USER,
            TOKENS,
            ADD_TOKEN,
            REVOKE_TOKEN,
            AUDIT,
            BACKUP,
            TEST_OPERATOR);

    private Administering() {}

    private static Logins logins(Call call) {
        return new Logins(call.catalog());
    }

    private static Set<String> granted(Call call, List<String> servers) {
        return servers.stream().map(call.rights()::server).map(Server::name).collect(toSet());
    }

    private static Operation.Done password(Call call, NewPassword input) {
        String name = call.caller().name();
        try {
            call.office().gate().byPassword(name, input.current(), "login " + name);
        } catch (ReplicationException e) {
            throw Denial.behind(e).equals(Optional.of(Denial.Reason.NO_LOGIN))
                    ? ReplicationException.usage("the current password is wrong")
                    : e;
        }
        logins(call).set(name, null, null, input.password());
        return Operation.Done.of("the password is changed");
    }

    private static Operation.Done remove(Call call, Operation.Named input) {
        logins(call).remove(input.name());
        ApiTokens tokens = new ApiTokens(call.catalog());
        tokens.all().stream()
                .filter(token -> token.user().equals(Logins.normal(input.name())))
                .forEach(token -> tokens.revoke(token.id()));
        return Operation.Done.of("removed login " + input.name() + ", with its tokens");
    }

    private static List<ApiTokens.Token> tokens(Call call) {
        return new ApiTokens(call.catalog())
                .all().stream()
                        .filter(token -> call.caller().isAdmin()
                                || token.user().equals(call.caller().name()))
                        .toList();
    }

    private static ApiTokens.Issued issue(Call call, NewToken input) {
        Caller caller = call.caller();
        String user = Logins.normal(requireNonNullElse(input.user(), caller.name()));
        if (!user.equals(caller.name())) {
            Office.admit(caller, Role.ADMIN);
        } else if (caller.proof() == Caller.Proof.TOKEN && !caller.isAdmin()) {
            // Or a stolen one would outlive being revoked.
            throw Denial.forbidden("a token can't make another; give the login's password, or use the console");
        }
        String expires = input.expires();
        Duration life = expires == null
                ? null
                : Units.duration(expires)
                        .filter(time -> !time.isZero() && time.toDays() <= 36_500)
                        .orElseThrow(() -> ReplicationException.usage(
                                "`expires` must be a time with its unit, as in 12h or 90d, of at most a century"));
        return new ApiTokens(call.catalog()).issue(user, requireNonNullElse(input.label(), ""), life);
    }

    /** Someone may give the whole token, whose secret must reach no message. */
    private static String idOf(String given) {
        return given.strip().replaceFirst("(?s)^offprint_([^_]*)_.*", "$1");
    }

    private static Operation.Done revoke(Call call, TokenId input) {
        String id = idOf(input.id());
        ApiTokens.Token token = tokens(call).stream()
                .filter(each -> each.id().equals(id))
                .findFirst()
                .orElseThrow(() -> Denial.unknown("token", id));
        new ApiTokens(call.catalog()).revoke(token.id());
        return Operation.Done.of("revoked token " + token.id() + " of " + token.user());
    }

    private static List<Audit.Event> audit(Call call, Trail input) {
        int limit = Operation.limit(input.limit(), USUAL_EVENTS, MOST_EVENTS);
        return new Audit(call.catalog())
                .events()
                .filter(event -> input.user() == null || event.user().equalsIgnoreCase(input.user()))
                .limit(limit)
                .toList();
    }

    private static Operation.Done backUp(Call call, Destination input) {
        Path folder = call.office()
                .reloader()
                .file()
                .path()
                .toAbsolutePath()
                .resolveSibling(input.folder())
                .normalize();
        call.office().store().backUp(folder, call.lifetime());
        Path key = call.office().reloader().file().secrets().keyFile();
        return new Operation.Done(Stream.concat(
                        Stream.of("wrote the store and its catalog to " + folder),
                        Stream.of("It doesn't hold the key to the catalog's passwords; keep a copy of " + key
                                        + " elsewhere.")
                                .filter(line -> Files.exists(key)))
                .toList());
    }

    private static Operation.Done test(Call call, Operation.Named input) {
        Alerting alerting = call.settings().alerting();
        Operator operator = Optional.ofNullable(alerting.operators().get(input.name()))
                .orElseThrow(() -> Denial.unknown("operator", input.name()));
        List<Channel> channels = Channel.of(operator);
        if (channels.isEmpty()) {
            throw ReplicationException.stop("operator \"" + operator.name() + "\" needs an `email` or a `webhook`");
        }
        channels.forEach(channel -> channel.send(Notice.trial(Instant.now()), operator, alerting));
        return new Operation.Done(channels.stream()
                .map(channel -> operator.name() + ": " + (channel == Channel.EMAIL ? "the mail server" : "the webhook")
                        + " has taken a test notice")
                .toList());
    }
}
