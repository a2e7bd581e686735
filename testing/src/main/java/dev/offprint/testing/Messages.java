package dev.offprint.testing;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** What the agents in this JVM log while it is open. */
public final class Messages implements AutoCloseable {
    private final ch.qos.logback.classic.Logger logger =
            (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("dev.offprint");
    private final ListAppender<ILoggingEvent> events = new ListAppender<>();

    public Messages() {
        events.list = new CopyOnWriteArrayList<>();
        events.start();
        logger.addAppender(events);
    }

    public List<String> containing(String words) {
        return events.list.stream()
                .map(ILoggingEvent::getFormattedMessage)
                .filter(message -> message.contains(words))
                .toList();
    }

    @Override
    public void close() {
        logger.detachAppender(events);
    }
}
