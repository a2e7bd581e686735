package dev.offprint.core.apply;

import dev.offprint.core.model.Reference;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Finds the texts in a subscriber's column that the publisher takes for equal to a key, though the subscriber doesn't.
 * Most columns hold keys in one letter case, and while that is so the answer needs no reading.
 */
final class Spellings {
    private final Reference.Comparison comparison;
    private boolean upper;
    private boolean lower;
    private boolean irregular;

    /** Reads the column once. */
    Spellings(Reference.Comparison comparison, Consumer<Consumer<String>> column) {
        this.comparison = comparison;
        column.accept(this::observe);
    }

    /** Takes note of a text that the column has got. */
    void observe(String text) {
        upper |= text.chars().anyMatch(c -> c >= 'A' && c <= 'Z');
        lower |= text.chars().anyMatch(c -> c >= 'a' && c <= 'z');
        irregular |= !isRegular(text);
    }

    private boolean isRegular(String text) {
        return !text.endsWith(" ") && (!comparison.ignoresCase() || text.chars().allMatch(Spellings::isPrintable));
    }

    private static boolean isPrintable(int character) {
        return character >= ' ' && character <= '~';
    }

    /** Empty if the column holds a text of which only the publisher could say. */
    Optional<Set<String>> of(String key, Consumer<Consumer<String>> column) {
        if (!irregular && isRegular(key) && !(comparison.ignoresCase() && upper && lower)) {
            return Optional.of(Set.of(
                    !comparison.ignoresCase()
                            ? key
                            : upper ? key.toUpperCase(Locale.ROOT) : key.toLowerCase(Locale.ROOT)));
        }
        Set<String> equal = new HashSet<>();
        AtomicBoolean undecided = new AtomicBoolean();
        column.accept(text -> compare(trimmed(key), trimmed(text))
                .ifPresentOrElse(
                        same -> {
                            if (same) {
                                equal.add(text);
                            }
                        },
                        () -> undecided.set(true)));
        return undecided.get() ? Optional.empty() : Optional.of(equal);
    }

    private String trimmed(String text) {
        int end = text.length();
        while (comparison.ignoresTrailingBlanks() && end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }

    /** Two texts differ for certain only where they do before either leaves printable ASCII. */
    private Optional<Boolean> compare(String one, String other) {
        if (!comparison.ignoresCase()) {
            return Optional.of(one.equals(other));
        }
        for (int i = 0; i < Math.max(one.length(), other.length()); i++) {
            int left = i < one.length() ? one.charAt(i) : -1;
            int right = i < other.length() ? other.charAt(i) : -1;
            if (left != right) {
                if ((left >= 0 && !isPrintable(left)) || (right >= 0 && !isPrintable(right))) {
                    return Optional.empty();
                } else if (Character.toLowerCase(left) != Character.toLowerCase(right)) {
                    // A blank may be followed by something that counts for nothing.
                    return Math.min(left, right) < 0
                                    && Math.max(left, right) == ' '
                                    && comparison.ignoresTrailingBlanks()
                                    && !(isRegular(one) && isRegular(other))
                            ? Optional.empty()
                            : Optional.of(false);
                }
            }
        }
        return Optional.of(true);
    }
}
