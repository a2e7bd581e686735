package dev.offprint.core.engine;

/** The ways in which a publisher's SQL differs from the standard's, as far as a filter could tell. */
public enum Semantics {
    /** Only what all engines agree on is known to mean the same: no casts, no arithmetic on dates, and few functions. */
    COMMON_SUBSET,
    /** {@code /} gives a fraction, {@code ||} is OR, and {@code length} counts bytes. */
    OWN_OPERATORS,
    BACKSLASH_ESCAPES,
    /** And it has no escape character by default. */
    LIKE_IGNORES_ASCII_CASE,
    /** Dates and times are compared as the text that they are stored as, and decimals are floats. */
    FEW_TYPES
}
