package dev.offprint.tracking;

import dev.offprint.core.Lifetime;
import dev.offprint.core.article.Cut;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.events.Sink;
import dev.offprint.jdbc.events.SqlHost;
import java.util.List;
import java.util.regex.Pattern;

/** What tracking needs to know of the publisher, beyond its events. */
record Origin(Sink.Order order, Lifetime lifetime) {
    private static final Pattern ACTION =
            Pattern.compile("(?m)^\\s*CONSTRAINT .* FOREIGN KEY .* ON (DELETE|UPDATE) (CASCADE|SET NULL)");

    /** Whether the tracking server is the publisher, perhaps under another name. */
    boolean is(SqlHost host) {
        if (order.server().equals(order.publisher())) {
            return true;
        } else if (!Engines.of(order.server())
                .name()
                .equals(Engines.of(order.publisher()).name())) {
            return false;
        }
        try (Publisher publisher = Engines.publisher(order.publisher(), lifetime)) {
            return publisher.instance().equals(host.instance());
        }
    }

    /** The articles whose rows InnoDB may change through a foreign key, with nothing in the log. */
    List<Cut> cascadedInto(List<Cut> articles) {
        if (!Engines.of(order.publisher()).name().equals(MysqlRoutines.ENGINE)) {
            return List.of();
        }
        // The catalog's views hide a foreign key from an account that may only read.
        try (SqlHost publisher = SqlHost.connect(order.publisher(), lifetime)) {
            return articles.stream()
                    .filter(cut -> publisher.destinations().state(cut.source().name()) != Destinations.State.ABSENT)
                    .filter(cut -> publisher
                            .writing()
                            .list(
                                    "show create table "
                                            + publisher.qualified(cut.source().name()),
                                    row -> row.getString(2))
                            .stream()
                            .anyMatch(definition -> ACTION.matcher(definition).find()))
                    .toList();
        }
    }
}
