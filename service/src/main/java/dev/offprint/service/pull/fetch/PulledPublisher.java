package dev.offprint.service.pull.fetch;

import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.core.store.Catalog;
import dev.offprint.service.pull.wire.Question;
import dev.offprint.service.pull.wire.RecordReader;
import java.net.http.HttpClient;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A publication elsewhere, whose tables are its articles as they arrive. All its work shares one link. */
final class PulledPublisher implements Publisher {
    private final String name;
    private final String publication;
    private final Upstream upstream;
    private final Lifetime lifetime;
    private final ReentrantLock connecting = new ReentrantLock();
    private volatile String puller = "";
    private @Nullable HttpClient client;
    private @Nullable Line line;

    PulledPublisher(String name, String publication, Upstream upstream, Lifetime parent) {
        this.name = name;
        this.publication = publication;
        this.upstream = upstream;
        lifetime = parent.child();
    }

    Line line() {
        lifetime.lock(connecting);
        try {
            if (client == null) {
                client = upstream.client();
            }
            if (line == null || !line.isOpen()) {
                line = Line.open(upstream, client, publication, puller, lifetime);
            }
            return line;
        } finally {
            connecting.unlock();
        }
    }

    <T> T ask(Question question, Class<T> type) {
        return line().ask(question, answer -> answer.document(type), lifetime);
    }

    void tell(Question question) {
        line().ask(question, RecordReader::hasNext, lifetime);
    }

    /** What the distributor refuses, as findings. */
    List<Finding> findings(Question question) {
        try {
            tell(question);
            return List.of();
        } catch (ReplicationException e) {
            if (e.kind() != ReplicationException.Kind.STOP || lifetime.hasEnded()) {
                throw e;
            }
            return List.of(Finding.problem(e.message(), null));
        }
    }

    /** What the distributor knows a store by. It can't tell the store's own id from that. */
    String puller(String storeId) {
        return Ids.of(storeId, name);
    }

    @Override
    public String identity() {
        return ask(new Question.Plain(Question.Plain.Verb.IDENTITY), String.class);
    }

    @Override
    public String instance() {
        return ask(new Question.Plain(Question.Plain.Verb.INSTANCE), String.class);
    }

    @Override
    public String defaultSchema() {
        return inventory().defaultSchema();
    }

    @Override
    public List<Candidate> candidates() {
        return inventory().candidates();
    }

    @Override
    public Inventory inventory() {
        return line().ask(
                        new Question.Plain(Question.Plain.Verb.INVENTORY),
                        answer -> {
                            String defaultSchema = answer.document(String.class);
                            List<Question.Listed> articles = answer.documents(Question.Listed.class);
                            return new Inventory(
                                    defaultSchema,
                                    articles.stream()
                                            .flatMap(article -> Stream.ofNullable(article.candidate()))
                                            .toList(),
                                    articles.stream()
                                            .collect(Collectors.toMap(
                                                    Question.Listed::table, Question.Listed::definition)),
                                    articles.stream()
                                            .filter(Question.Listed::required)
                                            .map(Question.Listed::table)
                                            .collect(Collectors.toSet()));
                        },
                        lifetime);
    }

    @Override
    public void refresh() {
        tell(new Question.Plain(Question.Plain.Verb.LOOK));
    }

    @Override
    public List<Table> describe(Collection<Name> tables) {
        return line().ask(
                        Question.OfTables.of(Question.OfTables.Verb.DESCRIBE, tables),
                        answer -> answer.documents(Table.class),
                        lifetime);
    }

    @Override
    public List<Finding> checkReading(Collection<Name> tables) {
        return findings(Question.OfTables.of(Question.OfTables.Verb.CHECK_READING, tables));
    }

    @Override
    public long run(String sql, Lifetime running) {
        throw PulledSnapshot.noSql();
    }

    @Override
    public Snapshot detachedSnapshot(Collection<Name> tables, Lifetime taking) {
        return PulledSnapshot.take(
                line(), Question.OfTables.of(Question.OfTables.Verb.DETACHED_SNAPSHOT, tables), taking);
    }

    /** It precedes the first link, whose greeting names the store. */
    @Override
    public Capture capture(String storeId, Catalog notes) {
        puller = puller(storeId);
        return new PulledCapture(this);
    }

    @Override
    public void close() {
        lifetime.close();
    }
}
