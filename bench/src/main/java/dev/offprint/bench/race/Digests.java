package dev.offprint.bench.race;

import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Decoder;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.core.model.Values;
import java.util.Comparator;
import java.util.List;

/** Sums up a database's rows in a way that doesn't depend on its engine. */
final class Digests {
    private Digests() {}

    /** For each table, its count of rows and a digest of their values, read as the kinds that the publisher's columns have. */
    static List<String> of(Server database, Server publisher) {
        try (Lifetime lifetime = new Lifetime();
                Publisher model = Engines.publisher(publisher, lifetime);
                Publisher source = Engines.publisher(database, lifetime)) {
            List<Table> tables = model.describe(model.candidates().stream()
                    .map(Publisher.Candidate::name)
                    .sorted(Comparator.comparing(Name::name))
                    .toList());
            try (Snapshot snapshot =
                    source.detachedSnapshot(tables.stream().map(Table::name).toList(), lifetime)) {
                return tables.stream()
                        .map(table -> digest(snapshot, table, lifetime))
                        .toList();
            }
        }
    }

    private static String digest(Snapshot snapshot, Table model, Lifetime lifetime) {
        Table table = snapshot.tables().stream()
                .filter(each -> each.name().equals(model.name()))
                .findFirst()
                .orElseThrow();
        List<Decoder> decoders = table.fields().stream()
                .map(field -> Engines.decoder(snapshot.encoding(table), field.type()))
                .toList();
        List<Field> fields = model.fields();
        long[] sums = new long[2];
        snapshot.read(
                table,
                row -> {
                    long hash = 0;
                    for (int i = 0, place = row.first(); i < decoders.size(); i++, place = row.next(place)) {
                        hash = hash * 1_000_003
                                + (row.size(place) < 0
                                        ? 1
                                        : plain(
                                                        fields.get(i).type().kind(),
                                                        decoders.get(i).decode(row, place))
                                                .hashCode());
                    }
                    sums[0]++;
                    sums[1] += hash * (hash >>> 29 | 1);
                },
                lifetime);
        return model.name() + " " + sums[0] + " " + sums[1];
    }

    private static String plain(Type.Kind kind, Value value) {
        Value typed = requireNonNullElse(Values.as(kind, value), value);
        return typed instanceof Value.Decimal decimal
                ? decimal.value().stripTrailingZeros().toPlainString()
                : typed.text().stripTrailing();
    }
}
