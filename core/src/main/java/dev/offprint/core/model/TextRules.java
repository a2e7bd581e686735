package dev.offprint.core.model;

/**
 * How the publisher treats a column's text, as far as Offprint can do the same.
 *
 * @param exact whether two texts are equal only if their characters are
 * @param countsCharacters false if it takes each byte for a character
 * @param ordersByCodePoint false for the order of a language
 * @param padded whether comparisons ignore trailing blanks, whatever the type
 */
public record TextRules(
        boolean exact, boolean countsCharacters, boolean ordersByCodePoint, boolean padded, Casing casing) {
    public static final TextRules UNKNOWN = new TextRules(false, false, false, false, Casing.UNKNOWN);

    /** What {@code upper} and {@code lower} do. */
    public enum Casing {
        ASCII,
        /** Unicode's, one character for one. */
        SIMPLE,
        /** Unicode's, where ß becomes SS. */
        FULL,
        UNKNOWN
    }

    /** What holds for text that comes from two columns. */
    public TextRules and(TextRules other) {
        return new TextRules(
                exact && other.exact,
                countsCharacters && other.countsCharacters,
                ordersByCodePoint && other.ordersByCodePoint,
                padded || other.padded,
                casing == other.casing ? casing : Casing.UNKNOWN);
    }
}
