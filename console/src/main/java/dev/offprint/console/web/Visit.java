package dev.offprint.console.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.service.Status;
import dev.offprint.service.access.Caller;
import dev.offprint.service.access.Codes;
import dev.offprint.service.access.Denial;
import dev.offprint.service.access.Logins;
import dev.offprint.service.http.Api;
import dev.offprint.service.operations.Distributing;
import dev.offprint.service.operations.Office;
import dev.offprint.service.operations.Operation;
import dev.offprint.service.operations.Watching;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.http.Context;
import io.javalin.http.Cookie;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpStatus;
import io.javalin.http.SameSite;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One request of a browser, and its answer. */
public final class Visit {
    private static final TemplateEngine TEMPLATES = TemplateEngine.createPrecompiled(ContentType.Html);

    /** Why a request came to nothing. */
    public record Failure(int status, String message, String back) {}

    private final Context context;
    private final Office office;
    private final Sessions sessions;
    private final Lifetime lifetime;
    private final Lifetime listener;
    private String cookie;
    private @Nullable Session session;
    private @Nullable Caller caller;
    private Form form = Form.EMPTY;
    private String back = "/";

    Visit(Context context, Office office, Sessions sessions, Lifetime lifetime, Lifetime listener) {
        this.context = context;
        this.office = office;
        this.sessions = sessions;
        this.lifetime = lifetime;
        this.listener = listener;
        cookie = requireNonNullElse(context.cookie(cookieName()), "");
        identify();
    }

    private void identify() {
        session = sessions.find(cookie, !isUpdate()).orElse(null);
        caller = session == null
                ? null
                : session.caller(new Logins(office.store().catalog())).orElse(null);
        if (caller == null) {
            session = null;
        }
    }

    /** Whether a page is asking by itself. */
    private boolean isUpdate() {
        return context.header("HX-Request") != null;
    }

    private boolean isSecure() {
        return context.req().isSecure() || "https".equals(context.header("X-Forwarded-Proto"));
    }

    /** A browser sends a host's cookies to all its ports, where other distributors may listen. */
    private String cookieName() {
        return (isSecure() ? "__Host-" : "") + "offprint-" + context.req().getLocalPort();
    }

    private void setCookie(String value) {
        cookie = value;
        context.cookie(new Cookie(cookieName(), value, "/", -1, isSecure(), true, null, SameSite.LAX));
        identify();
    }

    /** Reads the query or, having checked that it came from one of our pages, the form. */
    void read() throws IOException {
        if (!context.method().equals(HandlerType.POST)) {
            form = Form.parse(requireNonNullElse(context.queryString(), ""));
            return;
        }
        form = Form.parse(new String(Api.body(context), UTF_8));
        if (cookie.isEmpty()
                || !Codes.same(sessions.token(cookie), form.text("csrf"))
                || String.valueOf(context.header("Sec-Fetch-Site")).endsWith("-site")) {
            throw Denial.forbidden("this form is out of date, or came from another site; load its page again");
        }
    }

    boolean isLoggedIn() {
        return caller != null;
    }

    void sendToLogin() {
        String login = context.method().equals(HandlerType.GET) && !address().equals("/")
                ? Links.with("/login", "next", address())
                : "/login";
        if (isUpdate()) {
            context.status(401).header("HX-Refresh", "true");
        } else {
            redirect(login);
        }
    }

    void logIn(Logins.Login login) {
        sessions.end(cookie);
        setCookie(sessions.begin(login));
    }

    void logOut() {
        sessions.end(cookie);
        setCookie(Codes.random());
    }

    String ip() {
        return context.ip();
    }

    Session session() {
        return requireNonNull(session);
    }

    private String address() {
        return context.path() + (context.queryString() == null ? "" : "?" + context.queryString());
    }

    public Caller caller() {
        return requireNonNull(caller);
    }

    /** A part of the route's path. */
    public String path(String name) {
        return context.pathParam(name);
    }

    /** The form that was posted, or else the query. */
    public Form form() {
        return form;
    }

    /** For what answers soon; {@link #errand} is for the rest. */
    public <I extends Record, O> O call(Operation<I, O> operation, I input) {
        return office.as(caller(), lifetime).call(operation, input);
    }

    public <O> O call(Operation<Operation.Nothing, O> operation) {
        return call(operation, new Operation.Nothing());
    }

    /** The status of each, declared or not. */
    public List<Status.OfSubscription> subscriptions() {
        return call(Watching.STATUS, new Watching.Which(null)).subscriptions();
    }

    /** Empty where the operation says that there is no such thing. */
    public <I extends Record, O> Optional<O> find(Operation<I, O> operation, I input) {
        try {
            return Optional.of(call(operation, input));
        } catch (ReplicationException e) {
            if (Denial.behind(e).equals(Optional.of(Denial.Reason.UNKNOWN))) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Does work that may take long on a thread of its own, and then goes to a page with the lines that it gave. */
    public void errand(String title, String then, Function<Distributing, List<String>> work) {
        session()
                .start(() -> Errand.start(title, then, office, caller(), listener, work))
                .answer(this);
    }

    /** Keeps a form that holds a secret, which no page may carry, and returns an id for {@link #draft}. */
    public String keep(Form draft) {
        return session().keep(draft);
    }

    /** What was kept under the id in this form's field {@code draft}. */
    public Form draft() {
        return session().draft(form.text("draft"));
    }

    /** Where the page of a failure leads back to. */
    public void backTo(String path) {
        back = path;
    }

    /** Renders {@code pages/TEMPLATE.jte}, whose parameters are {@code frame} and {@code page}. */
    public void show(String template, Object page) {
        if (cookie.isEmpty()) {
            setCookie(Codes.random());
        }
        Frame frame = new Frame(
                caller,
                context.path(),
                address(),
                sessions.token(cookie),
                session == null || isUpdate() ? List.of() : session.takeNews(),
                session == null ? List.of() : session.errands());
        StringOutput html = new StringOutput();
        TEMPLATES.render("pages/" + template + ".jte", Map.of("frame", frame, "page", page), html);
        context.contentType("text/html; charset=utf-8").result(html.toString().getBytes(UTF_8));
    }

    public Visit status(int status) {
        context.status(status);
        return this;
    }

    /** With the status of a refusal, if the form has a mistake. */
    public Visit about(Form shown) {
        return status(shown.isRefused() ? 422 : 200);
    }

    /** Goes to a page, which says what was done. */
    public void done(List<String> lines, String path) {
        session().tell(lines);
        redirect(path);
    }

    public void redirect(String path) {
        context.redirect(path, HttpStatus.SEE_OTHER);
    }

    /** The name is the console's own, never a user's. */
    public void download(String name, String type, String content) {
        context.header("Content-Disposition", "attachment; filename=\"" + name + "\"")
                .contentType(type + "; charset=utf-8")
                .result(content.getBytes(UTF_8));
    }

    public void json(Object value) {
        context.contentType("application/json").result(Json.write(value).getBytes(UTF_8));
    }

    void fail(int status, String message) {
        status(status).show("failure", new Failure(status, message, back));
    }
}
