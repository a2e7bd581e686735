package dev.offprint.core.config;

/** What a snapshot does with a destination table that already holds rows. */
public enum Existing {
    FAIL,
    KEEP,
    TRUNCATE,
    DELETE,
    DROP
}
