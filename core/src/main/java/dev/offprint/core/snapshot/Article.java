package dev.offprint.core.snapshot;

import dev.offprint.core.config.Definition;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.model.Name;

/**
 * An article that a subscription wants, and where it arrives.
 *
 * @param arrival its name, before the subscriber's engine has had its say
 */
public record Article(Subscription subscription, Name table, Name arrival, Definition definition, Name destination) {
    /** Whether a copy is of this very article, and needs no new snapshot. */
    public boolean isCopiedBy(Copy copy) {
        return copy.table().name().equals(table) && copy.cut().definition().equals(definition) && !copy.again();
    }
}
