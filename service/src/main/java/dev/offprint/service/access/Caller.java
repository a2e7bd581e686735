package dev.offprint.service.access;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Set;

/**
 * Whoever asks for something.
 *
 * @param servers those that were granted
 */
public record Caller(String name, Role role, Set<String> servers, Proof proof) {
    /** How they have shown who they are. */
    public enum Proof {
        /** They can read the file and the store themselves. */
        LOCAL,
        PASSWORD,
        TOKEN;

        @JsonValue
        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** A name that no login can have. */
    public static Caller local() {
        return new Caller("local:" + System.getProperty("user.name"), Role.ADMIN, Set.of(), Proof.LOCAL);
    }

    public boolean isAdmin() {
        return role == Role.ADMIN;
    }

    boolean isGranted(String server) {
        return isAdmin() || servers.contains(server);
    }

    public boolean manages(String server) {
        return role.covers(Role.OWNER) && isGranted(server);
    }
}
