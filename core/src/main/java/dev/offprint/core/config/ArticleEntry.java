package dev.offprint.core.config;

import dev.offprint.core.model.Name;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An entry in a publication's list of articles.
 *
 * @param as the name that the table arrives under, if not its own
 */
public record ArticleEntry(
        ArticlePattern pattern,
        List<ArticlePattern> exclude,
        @Nullable Name as,
        Definition definition) {
    public static ArticleEntry whole(String pattern) {
        return new ArticleEntry(new ArticlePattern(pattern), List.of(), null, Definition.WHOLE);
    }
}
