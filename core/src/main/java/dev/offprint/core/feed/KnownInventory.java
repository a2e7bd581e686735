package dev.offprint.core.feed;

import dev.offprint.core.engine.Publisher;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a publisher had when it was last asked. Safe for any thread. */
final class KnownInventory {
    private final Publisher publisher;
    private volatile @Nullable Inventory last;

    KnownInventory(Publisher publisher) {
        this.publisher = publisher;
    }

    /** Asks if it never has. */
    Inventory get() {
        return peek().orElseGet(this::ask);
    }

    Optional<Inventory> peek() {
        return Optional.ofNullable(last);
    }

    /** Gives the same object while nothing has changed, since agents compare it often. */
    Inventory ask() {
        Inventory found = publisher.inventory();
        Inventory now = peek().filter(found::equals).orElse(found);
        last = now;
        return now;
    }

    void forget() {
        last = null;
    }
}
