package dev.offprint.service.linked;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.linked.avatica.Avatica;
import dev.offprint.linked.connect.Visitor;
import dev.offprint.service.access.Caller;
import dev.offprint.service.access.Codes;
import dev.offprint.service.access.Denial;
import dev.offprint.service.access.Logins;
import dev.offprint.service.access.Role;
import dev.offprint.service.http.Api;
import dev.offprint.service.http.Credentials;
import dev.offprint.service.http.Face;
import dev.offprint.service.http.Problem;
import dev.offprint.service.operations.Office;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.security.BasicAuthCredentials;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The route of Avatica's JDBC driver. Its password is a login's, or a token. */
public final class AvaticaFace implements Face {
    private static final String PATH = "/avatica";

    /** Requests have no number, so each answer sets a new cookie. The same cookie and body mean that no answer has arrived. */
    private static final String TURN = "offprint-turn";

    /** A password that was right, for as long as its login keeps this hash. */
    private record Proved(String hash, String digest) {}

    private final String salt = Codes.random();
    private final Map<String, Proved> proved = new ConcurrentHashMap<>();

    @Override
    public void mount(JavalinConfig server, Office office, Lifetime lifetime) {
        // Made at the first request, so that a distributor that gets none loads none of it.
        Map<String, Avatica> made = new ConcurrentHashMap<>();
        lifetime.onEnd(() -> made.values().forEach(Avatica::close));
        server.routes.post(PATH, context -> {
            Visitor visitor;
            try {
                visitor = visitor(context, office);
            } catch (ReplicationException e) {
                // The driver sends its credentials only when it is challenged so.
                context.status(Problem.status(e))
                        .header("WWW-Authenticate", "Basic realm=\"offprint\", charset=\"UTF-8\"")
                        .result(e.message());
                return;
            }
            byte[] request = Api.body(context);
            String turn = context.cookie(TURN);
            Avatica.Answer answer = made.computeIfAbsent(PATH, absent -> new Avatica(office.linked()::open, lifetime))
                    .answer(visitor, request, turn == null ? "" : Codes.digest(turn + new String(request, ISO_8859_1)));
            context.status(answer.status())
                    .header("Set-Cookie", TURN + "=" + Codes.random())
                    .contentType("application/octet-stream")
                    .res()
                    .setContentLength(answer.body().length);
            context.res().getOutputStream().write(answer.body());
        });
    }

    private Visitor visitor(Context context, Office office) {
        // A browser would repeat credentials that it was once given, for any site's form.
        if (context.header("Origin") != null) {
            throw Denial.forbidden("this route is for JDBC drivers, and not for browsers");
        }
        BasicAuthCredentials basic = Credentials.basic(context).orElse(null);
        Caller caller = basic == null
                ? Api.authenticate(context, office)
                : basic.getPassword().matches("offprint_\\w{61}")
                        ? office.gate().byToken(basic.getPassword())
                        : byPassword(basic, context.ip(), office);
        Office.admit(caller, Role.OWNER);
        return Visitors.of(
                caller, basic != null && caller.proof() == Caller.Proof.PASSWORD ? basic.getPassword() : null);
    }

    /** Every request repeats the password, and the slow hash would take longer than most statements. */
    private Caller byPassword(BasicAuthCredentials basic, String address, Office office) {
        String digest = Codes.digest(salt + basic.getPassword());
        Logins.Login login = new Logins(office.store().catalog())
                .find(basic.getUsername())
                .filter(found -> new Proved(found.hash(), digest).equals(proved.get(found.id() + address)))
                .orElseGet(() -> {
                    Logins.Login checked = office.gate().byPassword(basic.getUsername(), basic.getPassword(), address);
                    proved.put(checked.id() + address, new Proved(checked.hash(), digest));
                    return checked;
                });
        return login.caller(Caller.Proof.PASSWORD);
    }
}
