package dev.offprint.core.apply;

import dev.offprint.core.engine.Copy;
import java.util.List;

/** Says that some tables can't follow the log from here, and only a new snapshot brings them up to date. */
final class Recopy extends RuntimeException {
    private final List<Copy> copies;

    Recopy(List<Copy> copies, String why) {
        super(why, null, false, false);
        this.copies = copies;
    }

    List<Copy> copies() {
        return copies;
    }
}
