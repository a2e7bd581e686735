package dev.offprint.service.config;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;

/** The parts of a configuration that the catalog can hold as well as the file. */
public enum Section {
    SERVERS("server"),
    DISTRIBUTORS("distributor"),
    PUBLICATIONS("publication"),
    SUBSCRIPTIONS("subscription"),
    TASKS("task"),
    OPERATORS("operator"),
    ALERTS("alert"),
    /** It has one entry, under its own key. */
    MAIL("mail server");

    private final String noun;

    Section(String noun) {
        this.noun = noun;
    }

    @JsonValue
    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String noun() {
        return noun;
    }

    /** Whether a key's value is encrypted in the catalog, and never shown. */
    public boolean isSecret(String key) {
        return switch (this) {
            case SERVERS ->
                List.of("password", "properties", "logins", "fixed_account").contains(key);
            case DISTRIBUTORS -> key.equals("token");
            case OPERATORS -> List.of("webhook", "headers", "body").contains(key);
            case MAIL -> key.equals("password");
            case PUBLICATIONS, SUBSCRIPTIONS, TASKS, ALERTS -> false;
        };
    }
}
