package dev.offprint.core.apply;

import dev.offprint.core.model.Reference;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Finds the texts in a subscriber's column that the publisher takes for equal to a key, though the subscriber doesn't.
 * Most keys have one obvious spelling, so only the texts that don't are remembered, and the column is read just once
 * unless they are too many.
 */
final class Spellings {
    private static final int MOST_REMEMBERED = 200_000;

    private final Reference.Comparison comparison;
    private final Map<String, Set<String>> byFolded = new HashMap<>();
    private final Set<String> beyondAscii = new HashSet<>();
    private int remembered;

    Spellings(Reference.Comparison comparison, Consumer<Consumer<String>> column) {
        this.comparison = comparison;
        column.accept(this::observe);
    }

    /** Takes note of a text that the column has got. */
    void observe(String text) {
        if (remembered <= MOST_REMEMBERED && !obvious(text).contains(text)) {
            Set<String> known =
                    isPlain(text) ? byFolded.computeIfAbsent(folded(text), none -> new HashSet<>(2)) : beyondAscii;
            remembered += known.add(text) ? 1 : 0;
        }
    }

    private boolean isPlain(String text) {
        return !comparison.ignoresCase() || text.chars().allMatch(Spellings::isPrintable);
    }

    private static boolean isPrintable(int character) {
        return character >= ' ' && character <= '~';
    }

    private List<String> obvious(String text) {
        return !isPlain(text)
                ? List.of()
                : comparison.ignoresCase()
                        ? List.of(folded(text), folded(text).toUpperCase(Locale.ROOT))
                        : List.of(folded(text));
    }

    private String folded(String text) {
        return comparison.ignoresCase() ? trimmed(text).toLowerCase(Locale.ROOT) : trimmed(text);
    }

    private String trimmed(String text) {
        int end = text.length();
        while (comparison.ignoresTrailingBlanks() && end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }

    /** Empty if the column holds a text of which only the publisher could say. */
    Optional<Set<String>> of(String key, Consumer<Consumer<String>> column) {
        Set<String> equal = new HashSet<>(obvious(key));
        AtomicBoolean undecided = new AtomicBoolean();
        Consumer<String> judge = text -> compare(trimmed(key), trimmed(text))
                .ifPresentOrElse(same -> equal.addAll(same ? List.of(text) : List.of()), () -> undecided.set(true));
        if (remembered <= MOST_REMEMBERED && isPlain(key)) {
            equal.addAll(byFolded.getOrDefault(folded(key), Set.of()));
            beyondAscii.forEach(judge);
        } else {
            column.accept(judge);
        }
        return undecided.get() ? Optional.empty() : Optional.of(equal);
    }

    /** Two texts differ for certain where their letters do, unless something that Offprint can't weigh comes first. */
    private Optional<Boolean> compare(String one, String other) {
        if (!comparison.ignoresCase()) {
            return Optional.of(one.equals(other));
        }
        boolean certain = true;
        for (int i = 0; i < Math.max(one.length(), other.length()); i++) {
            int left = i < one.length() ? one.charAt(i) : 0;
            int right = i < other.length() ? other.charAt(i) : 0;
            if (left == right && i < Math.min(one.length(), other.length())) {
                continue;
            }
            int leftLetter = i < one.length() ? letter(left) : 0;
            int rightLetter = i < other.length() ? letter(right) : 0;
            // A blank at the other's end may be followed by something that counts for nothing, and Swedish has ü for y.
            if (leftLetter < 0
                    || rightLetter < 0
                    || (leftLetter + rightLetter == ' ' && !(isPlain(one) && isPlain(other)))
                    || (Math.max(left, right) > '~'
                            && "yYýÝ[\\]".chars().anyMatch(odd -> odd == left || odd == right))) {
                return Optional.empty();
            } else if (leftLetter != rightLetter) {
                return Optional.of(false);
            }
            certain &= isPrintable(left) && isPrintable(right);
        }
        return certain ? Optional.of(true) : Optional.empty();
    }

    /** Without its case and accents, for the characters that every known collation sorts as one letter of their own; otherwise -1. */
    private static int letter(int character) {
        int base = Character.toLowerCase(
                isPrintable(character)
                        ? character
                        : Normalizer.normalize(Character.toString(character), Normalizer.Form.NFD)
                                .charAt(0));
        boolean known = isPrintable(character)
                || (base >= 'a' && base <= 'z')
                || (base >= 'а' && base <= 'я')
                || (base >= '\u4e00' && base <= '\u9fa5');
        return known ? base : -1;
    }
}
