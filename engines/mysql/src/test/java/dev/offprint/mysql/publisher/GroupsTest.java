package dev.offprint.mysql.publisher;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.mysql.binlog.Event;
import org.junit.jupiter.api.Test;

class GroupsTest {
    private static Event event(int code, int flags) {
        byte[] bytes = new byte[Event.HEADER];
        bytes[4] = (byte) code;
        bytes[17] = (byte) flags;
        return new Event(bytes, 0, bytes.length);
    }

    @Test
    void anUnknownEventStopsUnlessTheServerSaysThatItMayBeIgnored() {
        try (Groups groups = new Groups(null)) {
            groups.accept(event(200, 0x80));
            assertThatThrownBy(() -> groups.accept(event(200, 0))).hasMessageContaining("event of type 200");
        }
    }
}
