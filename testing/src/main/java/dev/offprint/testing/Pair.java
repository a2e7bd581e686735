package dev.offprint.testing;

import static org.assertj.core.api.Assertions.assertThat;

/** The databases of a test, whatever their engines. */
public interface Pair {
    Db publisher();

    Db subscriber();

    /** One more database of the subscriber's engine. */
    Db anotherSubscriber();

    Rig rig();

    <T extends AutoCloseable> T own(T resource);

    /** Whether the subscriber can do what the rig asks for. If it can't, this checks that it says so and changes nothing. */
    default boolean isTaken(Db.Ability ability, String... words) {
        if (!subscriber().has(ability)) {
            rig().offprint("sync").failed(words);
            assertThat(subscriber().offprintObjects()).isEmpty();
        }
        return subscriber().has(ability);
    }

    /** Runs scripts on the publisher, and then {@code sync}. */
    default void change(String... scripts) {
        publisher().run(scripts);
        rig().sync();
    }

    default void assertSame(String... tables) {
        assertSame(subscriber(), tables);
    }

    default void assertSame(Db copy, String... tables) {
        for (String table : tables) {
            assertThat(copy.table(table))
                    .as("table %s", table)
                    .isEqualTo(publisher().table(table));
        }
    }
}
