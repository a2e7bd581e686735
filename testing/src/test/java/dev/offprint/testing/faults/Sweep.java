package dev.offprint.testing.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** Goes through a life again and again, with a fault at a later step each time. With {@code -Dstride=1}, every step has its turn. */
final class Sweep {
    interface Life<F> {
        /** Returns whether it had that step. */
        boolean run(int step, F fault);
    }

    private Sweep() {}

    static <F extends Enum<F>> void run(int usualStride, List<F> faults, Life<F> life) {
        int stride = Integer.getInteger("stride", usualStride);
        int first = 1 + stride / 3;
        for (int step = first; ; step += stride) {
            for (F fault : faults) {
                if (!struck(life, step, fault)) {
                    assertThat(step).as("the first step that a life lacks").isGreaterThan(first);
                    return;
                }
            }
        }
    }

    private static <F extends Enum<F>> boolean struck(Life<F> life, int step, F fault) {
        try {
            return life.run(step, fault);
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("the fault " + Cell.word(fault) + " at step " + step + ": " + e, e);
        }
    }
}
