package dev.offprint.testing.fuzz;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Decoder;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.testing.Db;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A table and its rows, as a snapshot gives them. */
record Taken(Table table, Encoding encoding, List<Row> rows) {
    static Taken from(Db db, String name) {
        Server server = new Server("pub", db.url(), null, Path.of(""));
        try (Lifetime lifetime = new Lifetime();
                Publisher publisher = Engines.publisher(server, lifetime);
                Snapshot snapshot = publisher.detachedSnapshot(List.of(Name.of(name)), lifetime)) {
            Table table = snapshot.tables().get(0);
            List<Row> rows = new ArrayList<>();
            snapshot.read(table, rows::add, lifetime);
            return new Taken(table, snapshot.encoding(table), rows);
        }
    }

    Decoder decoder(int field) {
        return Engines.decoder(encoding, table.fields().get(field).type());
    }
}
