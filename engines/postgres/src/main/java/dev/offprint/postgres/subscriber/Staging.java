package dev.offprint.postgres.subscriber;

import dev.offprint.core.config.SnapshotSettings;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.RowSink;
import dev.offprint.core.engine.Slice;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Index;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Sql;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Fills a table that waits aside, and builds its indexes. */
record Staging(Site site, TableBuilder builder) implements Destinations.Teamwork {
    /** Rows that a transaction loaded count as changes when it commits, so autovacuum will take a full sample soon. */
    private static final Command SAMPLE_LIGHTLY = new Command("set local default_statistics_target = 10");

    static String indexName(Copy copy, int number) {
        return copy.stagingName() + "_" + number;
    }

    @Override
    public RowSink load(Copy copy, Encoding encoding, SnapshotSettings settings) {
        return load(copy, encoding, settings, false);
    }

    /** In the transaction that made the table and will finish it, which alone may ask for frozen rows. They need no later visit. */
    RowSink loadAtOnce(Copy copy, Encoding encoding, SnapshotSettings settings) {
        site.pipeline().add(SAMPLE_LIGHTLY, List.of(), Pipeline.UNCOUNTED);
        return load(copy, encoding, settings, true);
    }

    private RowSink load(Copy copy, Encoding encoding, SnapshotSettings settings, boolean frozen) {
        Destination table = site.describe(copy);
        Finding.refuseProblems(table.check(site, copy.table()));
        List<Wire> wires = Wire.all(site, copy.table(), table, encoding);
        return settings.load() == SnapshotSettings.Load.BULK
                ? new BulkLoad(site.pipeline(), table.name(), wires, frozen ? ", freeze" : "")
                : new PostgresWriter(site.pipeline(), new Statements(table, copy.table(), wires), () -> false)
                        .inserts();
    }

    @Override
    public int separateIndexes(Copy copy) {
        return numbers(copy, false).size();
    }

    @Override
    public void index(Copy copy, Slice share) {
        List<Integer> numbers = numbers(copy, false);
        for (int i = share.number(); i < numbers.size(); i += share.of()) {
            build(copy, numbers.get(i));
        }
    }

    @Override
    public void finish(Copy copy) {
        numbers(copy, true).forEach(number -> build(copy, number));
        List<String> key = Imports.table(copy).key();
        if (copy.placement().createsTable()) {
            site.sql().execute("analyze " + site.current(copy));
        } else if (!key.isEmpty()) {
            site.sql().execute("create index on " + site.current(copy) + " (" + Sql.quoteAll(key) + ")");
        }
    }

    /** Adding a constraint locks the table against every other session. */
    private static List<Integer> numbers(Copy copy, boolean ofConstraints) {
        List<Index> indexes =
                copy.placement().createsTable() ? Imports.table(copy).indexes() : List.of();
        Set<Index.Role> alone = EnumSet.of(Index.Role.PLAIN, Index.Role.UNIQUE);
        return IntStream.range(0, indexes.size())
                .filter(i -> alone.contains(indexes.get(i).role()) != ofConstraints)
                .boxed()
                .toList();
    }

    private void build(Copy copy, int number) {
        Table article = Imports.table(copy);
        builder.index(site.current(copy), article, article.indexes().get(number), indexName(copy, number));
    }
}
