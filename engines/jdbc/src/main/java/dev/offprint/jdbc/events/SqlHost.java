package dev.offprint.jdbc.events;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.model.Name;
import dev.offprint.jdbc.JdbcLedger;
import dev.offprint.jdbc.Sql;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A subscriber that runs SQL, as a sink needs it. */
public interface SqlHost extends Subscriber {
    /** The connection, in the session's transaction, with its earlier writes sent. */
    Sql writing();

    /** The same for a query, which on some engines then holds no writer up. */
    default Sql reading() {
        return writing();
    }

    /** A destination's name in SQL. */
    String qualified(Name destination);

    @Override
    JdbcLedger ledger();

    /** A column's name in SQL. */
    default String quoted(String column) {
        return Sql.quote(column);
    }

    /** Runs statements of the user's, with the settings that their own session would have. */
    default void asUser(Consumer<Sql> work) {
        work.accept(writing());
    }

    /** Sets a parameter of a procedure, whose own type is one of text or of JSON. */
    default void bindText(PreparedStatement statement, int index, @Nullable String text) throws SQLException {
        statement.setString(index, text);
    }

    static SqlHost connect(Server server, Lifetime lifetime) {
        return (SqlHost) Engines.subscriber(server, lifetime);
    }
}
