package dev.offprint.service.config;

import dev.offprint.core.Ids;
import dev.offprint.core.Json;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.ArticleEntry;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Existing;
import dev.offprint.core.config.Publication;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Engines;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The simplest set-up, every table of one database to another, as a configuration or as a file to edit. */
public final class Starter {
    public static final String SUBSCRIPTION = "copy";

    private static final Pattern BEFORE_HOST = Pattern.compile("(://[^:/?]*):[^/?]*@");
    private static final Pattern AS_OPTION = Pattern.compile("(?i)([?&](ssl)?password=)[^&]*|(;password=)(?!\\{)[^;]*");

    private final Server publisher;
    private final Server subscriber;

    public Starter(String from, String to, Path folder) {
        publisher = server("publisher", from, folder);
        subscriber = server("subscriber", to, folder);
        Engines.publishing(publisher).validate(publisher);
        Engines.subscribing(subscriber).validate(subscriber);
    }

    /** Where the URL has no password, it takes the variable that a starter file would name. */
    private static Server server(String name, String url, Path folder) {
        Server bare = new Server(name, url, null, folder);
        Set<String> inUrl = new TreeSet<>();
        var unused = withoutPasswords(bare, inUrl);
        String variable = variable(bare, "");
        return inUrl.contains(variable) ? bare : new Server(name, url, System.getenv(variable), folder);
    }

    /** The same for the same two databases, whatever their passwords. */
    public String id() {
        return Ids.of(withoutPasswords(publisher, new TreeSet<>()), withoutPasswords(subscriber, new TreeSet<>()));
    }

    public Configuration configuration(Path data, Subscription.Sync sync, Existing existing) {
        if (sync != Subscription.Sync.REFRESH && !Engines.publishing(publisher).hasLog()) {
            throw ReplicationException.usage(
                    "Offprint reads no log of that publisher, so it can copy its tables but not follow them");
        }
        Publication publication = new Publication("everything", publisher, List.of(ArticleEntry.whole("*")));
        return Configuration.of(data, Subscription.of(SUBSCRIPTION, publication, subscriber, sync, existing, data));
    }

    /** Writes a new file with no password in it, and returns the environment variables that stand in for them. */
    public Set<String> write(Path file) {
        Set<String> variables = new TreeSet<>();
        String text = """
                # Run `offprint check` to see what this would change, then `offprint sync` or `offprint run`.
                data: .offprint

                servers:
                %s
                %s

                publications:
                  everything:
                    server: publisher
                    articles:
                      - "*"            # every table; or name some: orders, billing.invoices, "billing.*"

                subscriptions:
                  %s:
                    publication: everything
                    server: subscriber
                    existing: fail     # for a table that holds rows: fail, keep, truncate, delete or drop
                %s\
                """.formatted(
                        entry(publisher, variables),
                        entry(subscriber, variables),
                        SUBSCRIPTION,
                        Engines.publishing(publisher).hasLog()
                                ? ""
                                : "    sync: refresh      # Offprint reads no log of this publisher\n");
        try {
            Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
        } catch (FileAlreadyExistsException e) {
            throw ReplicationException.usage(file + " already exists; edit it, or name another with -c");
        } catch (IOException e) {
            throw ReplicationException.stop("can't write " + file + ": " + e, e);
        }
        return variables;
    }

    private static String entry(Server server, Set<String> variables) {
        String url = withoutPasswords(server, variables);
        String variable = variable(server, "");
        if (server.password() != null) {
            variables.add(variable);
        }
        return "  " + server.name() + ":\n    url: " + Json.write(url)
                + (variables.contains(variable) ? "\n    password: \"${" + variable + "}\"" : "");
    }

    private static String withoutPasswords(Server server, Set<String> variables) {
        String url = BEFORE_HOST.matcher(server.url().replace("${", "$${")).replaceFirst(found -> {
            variables.add(variable(server, ""));
            return "$1@";
        });
        String rest = AS_OPTION.matcher(url).replaceAll(found -> {
            boolean ofKey = found.group(2) != null;
            variables.add(variable(server, ofKey ? "SSL_" : ""));
            return ofKey ? "$1\\${" + variable(server, "SSL_") + "}" : found.group(1) != null ? "$1" : "";
        });
        // Other drivers' spellings may not be the account's password, so they keep their place in the URL.
        return UrlSecrets.replaced(rest, number -> {
            String variable = variable(server, "URL_") + (number == 1 ? "" : "_" + number);
            variables.add(variable);
            return "${" + variable + "}";
        });
    }

    private static String variable(Server server, String kind) {
        return server.name().toUpperCase(Locale.ROOT) + "_" + kind + "PASSWORD";
    }
}
