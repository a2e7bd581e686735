package dev.offprint.core.pull;

import dev.offprint.core.Lifetime;
import dev.offprint.core.article.Cut;
import dev.offprint.core.article.Selection;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** A snapshot with only the articles' rows and columns. Several threads may read an article each. */
public final class CutSnapshot implements AutoCloseable {
    /** An article, as far as a puller may know it before it reads the rows. */
    public record Part(Table table, Encoding encoding, long estimatedRows, boolean readsAgain) {}

    private static final int MOST_READERS = 4;
    private static final Duration POLL = Duration.ofMillis(20);

    private final Semaphore readers = new Semaphore(MOST_READERS);
    private final Snapshot snapshot;
    private final Articles articles;
    private final Map<Name, Cut> cuts = new LinkedHashMap<>();

    CutSnapshot(Snapshot snapshot, List<Cut> cuts, Articles articles) {
        this.snapshot = snapshot;
        this.articles = articles;
        cuts.forEach(cut -> this.cuts.put(cut.arrival(), cut));
    }

    public long place() {
        return snapshot.place();
    }

    /** The publisher's estimate would tell how many rows a filter hides. */
    public List<Part> parts() {
        return cuts.values().stream().map(this::part).toList();
    }

    private Part part(Cut cut) {
        Table table = cut.needed(cut.source());
        return new Part(
                Likeness.table(cut),
                snapshot.encoding(table),
                cut.definition().where() == null ? snapshot.estimatedRows(table) : 0,
                snapshot.readsAgain(table));
    }

    public boolean has(Name arrival) {
        return cuts.containsKey(arrival);
    }

    /** It waits while too many others read, since each has a session on the publisher. */
    public void read(Name arrival, Consumer<Row> rows, Lifetime lifetime) {
        while (!readers.tryAcquire()) {
            lifetime.sleep(POLL);
            lifetime.check();
        }
        try {
            fetch(arrival, rows, lifetime);
        } finally {
            readers.release();
        }
    }

    private void fetch(Name arrival, Consumer<Row> rows, Lifetime lifetime) {
        Cut cut = Optional.ofNullable(cuts.get(arrival))
                .orElseThrow(() -> Refusal.stop("the snapshot has no such article"));
        Inventory.Published article = Likeness.article(cut);
        Table table = cut.needed(cut.source());
        Selection selection =
                new Selection(new Layout(table.name(), snapshot.encoding(table), table.fields(), List.of()), cut);
        snapshot.read(
                table,
                row -> {
                    if (!article.equals(articles.review().get(arrival))) {
                        throw Refusal.busy("article " + arrival + " was edited during its snapshot");
                    }
                    Optional.ofNullable(selection.select(row)).ifPresent(rows);
                },
                lifetime);
    }

    @Override
    public void close() {
        snapshot.close();
    }
}
