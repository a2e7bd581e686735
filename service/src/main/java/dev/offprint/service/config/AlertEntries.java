package dev.offprint.service.config;

import static java.util.stream.Collectors.toSet;

import dev.offprint.broker.Broker;
import dev.offprint.core.config.Configuration;
import dev.offprint.service.alerts.Alert;
import dev.offprint.service.alerts.Alerting;
import dev.offprint.service.alerts.Condition;
import dev.offprint.service.alerts.Operator;
import dev.offprint.service.tasks.Task;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the alerts, the operators and the mail server. */
final class AlertEntries {
    private AlertEntries() {}

    static Alerting read(Sections sections, Configuration configuration, Map<String, Task> tasks) {
        Optional<Alerting.Mail> mail = sections.read(Section.MAIL, (name, entry) -> mail(entry)).values().stream()
                .findFirst();
        Map<String, Operator> operators =
                sections.read(Section.OPERATORS, (name, entry) -> operator(name, entry, mail.isPresent()));
        return new Alerting(
                List.copyOf(sections.read(
                                Section.ALERTS, (name, entry) -> alert(name, entry, configuration, operators, tasks))
                        .values()),
                operators,
                mail.orElse(null));
    }

    private static Alerting.Mail mail(Entry entry) {
        Entry.Keys keys = entry.keys("host", "port", "from", "user", "password", "tls");
        String host = keys.required("host").text().strip();
        Alerting.MailTls tls = keys.optional("tls")
                .map(given -> given.oneOf(Alerting.MailTls.class))
                .orElse(HostEntries.isLoopback(host) ? Alerting.MailTls.OFF : Alerting.MailTls.STARTTLS);
        return new Alerting.Mail(
                host,
                keys.optional("port")
                        .map(port -> port.count(1, Settings.Address.LAST_PORT))
                        .orElse(tls.port()),
                Addresses.check(keys.required("from")),
                keys.optional("user").map(Entry::text).orElse(null),
                keys.optional("password").map(Entry::text).orElse(null),
                tls);
    }

    private static Operator operator(String name, Entry entry, boolean hasMail) {
        Entry.Keys keys = entry.keys("email", "webhook", "headers", "body");
        if (keys.optional("webhook").isEmpty()) {
            Stream.of("headers", "body").forEach(key -> keys.refuse(key, "`" + key + "` belongs to a `webhook`"));
            // One whose webhook can't be decrypted must not keep the distributor from starting.
            if (keys.optional("email").isEmpty() && entry.file() != null) {
                throw entry.error("operator \"" + name + "\" needs an `email` or a `webhook`");
            }
        }
        if (!hasMail) {
            keys.refuse("email", "e-mail needs a mail server: give `mail` a `host` and a `from`");
        }
        return new Operator(
                name,
                keys.list("email").stream().map(Addresses::check).toList(),
                keys.optional("webhook").map(url -> webhook(url, keys)).orElse(null));
    }

    private static Operator.Webhook webhook(Entry url, Entry.Keys keys) {
        Map<String, String> headers = new LinkedHashMap<>();
        try {
            URI address = new URI(url.text().strip());
            if (address.getPort() > Settings.Address.LAST_PORT) {
                throw url.error("the port of `webhook` can be at most " + Settings.Address.LAST_PORT);
            }
            HttpRequest.Builder trial = HttpRequest.newBuilder(address);
            keys.named("headers").forEach((name, value) -> {
                try {
                    trial.header(name, value.text());
                } catch (IllegalArgumentException e) {
                    throw value.error("that can't be sent as an HTTP header");
                }
                headers.put(name, value.text());
            });
            return new Operator.Webhook(
                    address, headers, keys.optional("body").map(Entry::text).orElse(null));
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw url.error("`webhook` must be a URL that starts with https:// or http://");
        }
    }

    private static Alert alert(
            String name,
            Entry entry,
            Configuration configuration,
            Map<String, Operator> operators,
            Map<String, Task> tasks) {
        Entry.Keys keys = entry.keys("on", "above", "for", "only", "notify", "run");
        Condition condition = keys.required("on").oneOf(Condition.class);
        Alert usual = Alert.usual(condition);
        Set<String> only = keys.list("only").stream()
                .map(each -> switch (condition.subject()) {
                    case SUBSCRIPTION ->
                        each.reference("subscription", configuration.subscriptions())
                                .name();
                    case PUBLISHER ->
                        each.reference("server", configuration.servers()).name();
                    case TASK -> each.reference("task", tasks).name();
                    case QUEUE ->
                        each.reference("queue", Broker.planOf(configuration).queues())
                                .name();
                    case DISTRIBUTOR -> throw each.error("an alert on `" + condition.word() + "` has no `only`");
                })
                .collect(toSet());
        Optional<Entry> above = condition.isStanding() ? keys.optional("above") : Optional.of(keys.required("above"));
        return new Alert(
                name,
                condition,
                above.map(given -> threshold(condition, given)).orElse(usual.threshold()),
                keys.optional("for").map(Entry::duration).orElse(usual.lasting()),
                only,
                keys.optional("notify")
                        .map(notify -> notify.list().stream()
                                .map(each ->
                                        each.reference("operator", operators).name())
                                .distinct()
                                .toList())
                        .orElse(null),
                keys.optional("run")
                        .map(run -> run.reference("task", tasks).name())
                        .orElse(null));
    }

    private static long threshold(Condition condition, Entry above) {
        return switch (condition) {
            case LATENCY -> above.duration().toMillis();
            case BACKLOG -> above.count();
            case LOG_HELD -> above.bytes();
            case DISK -> above.percentage();
            case STOPPED, UNREACHABLE, LEFT_OVER, SCHEMA_CHANGE, VALIDATION, TASK, POISON, BROKER, CONFIGURATION ->
                throw above.error("an alert on `" + condition.word() + "` has no `above`");
        };
    }

    /** A class of its own, so that a file with no mail loads none of that library. */
    private static final class Addresses {
        static String check(Entry entry) {
            String text = entry.text().strip();
            try {
                new InternetAddress(text, true).validate();
                if (text.chars().noneMatch(Character::isISOControl)) {
                    return text;
                }
            } catch (AddressException e) {
                // Refused below, without the library's words, which repeat the value.
            }
            throw entry.error(
                    "`" + entry.path() + "` must be an e-mail address, as in dba@example.com; write several as a list");
        }
    }
}
