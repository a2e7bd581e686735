package dev.offprint.console.pages;

import dev.offprint.console.edit.Desk;
import dev.offprint.console.edit.Editor;
import dev.offprint.console.edit.Entries;
import dev.offprint.console.edit.Key;
import dev.offprint.console.web.Routes;
import dev.offprint.service.Status;
import dev.offprint.service.access.Role;
import dev.offprint.service.config.Declaration;
import dev.offprint.service.config.Section;
import dev.offprint.service.operations.Declaring;
import dev.offprint.service.operations.Inspecting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Servers and publications, and all that is declared as one file. */
public final class ServerPages {
    private static final List<Key> SERVER = List.of(
            Key.of("url", "URL", Key.Kind.URL)
                    .example("postgresql://app@db1:5432/shop")
                    .hint(
                            "Or `mariadb://`, `mysql://`, `sqlite:FILE`, `duckdb:FILE`, `kafka://`, `jsonl:FOLDER` or any `jdbc:` URL."),
            Key.of("password", "Password", Key.Kind.SECRET)
                    .hint("It is stored encrypted, and never shown. Give it again if you change the URL."),
            Key.of("publishing", "Enable it for publishing", Key.Kind.FLAG)
                    .hint("Its owners can then publish, and so read, every table that this account can."),
            Key.of("pull", "It pulls, through an Offprint of its own", Key.Kind.FLAG)
                    .hint(
                            "It then has a name here and nothing else. Make an owner's login for it, and give its Offprint a token of that."),
            Key.of("user", "User", Key.Kind.TEXT).hint("For a driver that takes none in its URL."),
            Key.of("read", "Read its log", Key.Kind.CODE)
                    .example("continuous")
                    .hint("Or an interval, as in `10m`, or cron."),
            Key.of("unicode", "Give a JDBC subscriber's text columns Unicode types", Key.Kind.FLAG),
            Key.of("properties", "Kafka's client properties", Key.Kind.SECRET_PAIRS)
                    .example("security.protocol: SASL_SSL"),
            Key.of("logins", "Accounts for queries", Key.Kind.SECRET_PAIRS)
                    .example("ann: ann_at_shop:her password")
                    .hint("A login, and its user and password here, on each line. A file needs the login alone."),
            Key.of("other_logins", "Other logins' queries", Key.Kind.ONE)
                    .or("", "Are refused")
                    .or("anonymous", "Connect with no credentials")
                    .or("caller", "Pass on their own name and password")
                    .or("fixed", "Use one account"),
            Key.of("fixed_account", "That one account", Key.Kind.SECRET).hint("As `user:password`."));

    private static final List<Key> DISTRIBUTOR = List.of(
            Key.of("url", "URL", Key.Kind.URL).example("https://hq.example.com:8477"),
            Key.of("token", "Token", Key.Kind.SECRET)
                    .hint(
                            "Of an owner's login there, which was granted a server that pulls. Give it again if you change the URL."),
            Key.of("ca", "Its certificate's authority", Key.Kind.CODE)
                    .example("Java's own")
                    .hint("A file in PEM on this machine."),
            Key.of("as", "Pull as server", Key.Kind.TEXT).hint("If that login was granted several."),
            Key.of("read", "Fetch changes", Key.Kind.CODE)
                    .example("continuous")
                    .hint("Or an interval, as in `10m`, or cron."));

    public record Servers(
            List<Declaration> distributors,
            List<Declaration> servers,
            List<Declaration> publications,
            List<Status.OfSubscription> subscriptions) {
        public List<String> roles(Declaration server) {
            List<String> roles = new ArrayList<>();
            if (Entries.flag(server, "publishing")
                    || publications.stream()
                            .anyMatch(each -> Entries.text(each, "server").equals(server.name()))) {
                roles.add("publisher");
            }
            if (subscriptions.stream().anyMatch(each -> each.subscriber().equals(server.name()))) {
                roles.add("subscriber");
            }
            return roles;
        }
    }

    public record Publications(
            List<Declaration> publications, List<Declaration> subscriptions, List<Status.OfSubscription> states) {
        public List<String> subscriptionsOf(Declaration publication) {
            return Stream.concat(
                            subscriptions.stream()
                                    .filter(each ->
                                            Entries.text(each, "publication").equals(publication.name())
                                                    && !each.keys().has("distributor"))
                                    .map(Declaration::name),
                            states.stream()
                                    .filter(each -> each.pull() != null
                                            && each.pull().publication().equals(publication.name()))
                                    .map(Status.OfSubscription::name))
                    .toList();
        }
    }

    private ServerPages() {}

    public static void mount(Routes routes) {
        routes.get(
                "/servers",
                Role.VIEWER,
                visit -> visit.show(
                        "servers",
                        new Servers(
                                visit.call(Declaring.DISTRIBUTORS.list()),
                                visit.call(Declaring.SERVERS.list()),
                                visit.call(Declaring.PUBLICATIONS.list()),
                                visit.subscriptions())));
        routes.get("/servers/check", Role.OWNER, visit -> visit.show("check", visit.call(Inspecting.CHECK)));
        new Editor(Section.SERVERS, Desk.of(Declaring.SERVERS), "/servers", "/servers", visit -> SERVER)
                .mount(
                        routes,
                        "Its address and password are forgotten, and owners lose their grant of it. Nothing on the server itself is touched.");
        new Editor(
                        Section.DISTRIBUTORS,
                        Desk.of(Declaring.DISTRIBUTORS),
                        "/servers/distributors",
                        "/servers",
                        visit -> DISTRIBUTOR)
                .mount(routes, "Its address and token are forgotten.");
        routes.get(
                "/publications",
                Role.VIEWER,
                visit -> visit.show(
                        "publications",
                        new Publications(
                                visit.call(Declaring.PUBLICATIONS.list()),
                                visit.call(Declaring.SUBSCRIPTIONS.list()),
                                visit.subscriptions())));
        new Editor(
                        Section.PUBLICATIONS,
                        Desk.of(Declaring.PUBLICATIONS),
                        "/publications",
                        "/publications",
                        visit -> List.of())
                .mountDeleting(
                        routes,
                        Role.OWNER,
                        "Its list of articles, with their columns and filters, is forgotten. No table is touched.");
        routes.get("/export", Role.ADMIN, visit -> visit.show("export", visit.call(Declaring.EXPORT)));
        routes.get(
                "/export.yaml",
                Role.ADMIN,
                visit -> visit.download(
                        "offprint.yaml",
                        "application/yaml",
                        visit.call(Declaring.EXPORT).yaml()));
    }
}
