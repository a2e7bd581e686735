package dev.offprint.testing.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.Json;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.model.*;
import dev.offprint.core.model.Alteration;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Fill;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.TextRules;
import dev.offprint.core.model.Type;
import dev.offprint.core.store.Batch;
import dev.offprint.core.store.BatchReader;
import dev.offprint.core.store.BatchWriter;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Layouts;
import dev.offprint.core.store.Packed;
import dev.offprint.core.store.embedded.EmbeddedStore;
import dev.offprint.service.pull.wire.Frame;
import dev.offprint.service.pull.wire.Malformed;
import dev.offprint.service.pull.wire.Packing;
import dev.offprint.service.pull.wire.Question;
import dev.offprint.service.pull.wire.RecordReader;
import dev.offprint.service.pull.wire.RecordWriter;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Offprint's own formats: the store's batches, and a puller's link. */
class FormatsFuzzTest {
    private static final Name TABLE = new Name("shop", "orders");
    private static final Type TEXT = new Type.Scalar(Name.of("text"), Type.Kind.TEXT, 9, 0, "text", null);
    private static final Layout LAYOUT = new Layout(
            TABLE,
            new Encoding("postgresql", "binary"),
            List.of(new Field("id", TEXT), new Field("tags", new Type.Array(TEXT))),
            List.of("id"));
    private static final Row ROW = new Buffer(16)
            .putShort(2)
            .putField("one".getBytes(UTF_8))
            .putInt(Row.NULL)
            .asRow();
    private static final List<Change> CHANGES = List.of(
            new Change.Insert(LAYOUT, ROW),
            new Change.Update(LAYOUT, null, ROW),
            new Change.Update(LAYOUT, ROW, ROW),
            new Change.Delete(LAYOUT, ROW),
            new Change.Cascade(LAYOUT, ROW, null),
            new Change.Cascade(LAYOUT, ROW, ROW),
            new Change.Truncate(TABLE),
            new Change.Dropped(TABLE, null),
            new Change.Dropped(TABLE, Name.of("former")),
            new Change.Gap(TABLE, "a cause"),
            new Change.Stale(TABLE, "a cause"),
            new Change.Altered(new Alteration(
                    new Table(
                            "postgresql",
                            TABLE,
                            List.of(Column.stored("id", TEXT, false, null, TextRules.UNKNOWN)),
                            List.of("id"),
                            List.of()),
                    new Alteration.ByNumber(),
                    Map.of("id", Fill.of(LAYOUT.encoding(), null)),
                    Set.of())));

    private static Batch batch(Layouts layouts, List<Change> changes) {
        BatchWriter writer = new BatchWriter(layouts);
        writer.route(List.of("first", "second"));
        changes.forEach(writer::change);
        writer.commit(7, 8);
        return writer.takeCommitted();
    }

    @Test
    void aBatchIsReadFromItsOwnBytesOrRefused(@TempDir Path folder) {
        try (DistributionStore store = EmbeddedStore.open(folder)) {
            Layouts layouts = new Layouts(store.catalog());
            Function<byte[], List<Change>> reading = bytes -> new BatchReader(layouts)
                    .read(new Batch(bytes, 7, 1, 1, 0)).stream()
                            .flatMap(transaction -> transaction.changes().stream())
                            .toList();
            List<byte[]> batches = CHANGES.stream()
                    .map(change -> batch(layouts, List.of(change)))
                    .map(Batch::bytes)
                    .toList();
            assertThat(batches.stream().flatMap(bytes -> reading.apply(bytes).stream()))
                    .isEqualTo(CHANGES);
            Fuzzer.bytes(
                    6000,
                    batches,
                    bytes -> assertThat(reading.apply(bytes)).allSatisfy(change -> {
                        if (change instanceof Change.OfRow row) {
                            assertThat(row.subject().offset() + row.subject().length())
                                    .isBetween(0, bytes.length);
                        }
                    }));
        }
    }

    @Test
    void aStoredBatchComesBackAsItWasOrNotAtAll() {
        byte[] bytes = "a row, and much the same row. ".repeat(40).getBytes(UTF_8);
        for (boolean compressing : List.of(true, false)) {
            Packed packed = Packed.of(new Batch(bytes, 7, 1, 1, 0), compressing);
            assertThat(packed.unpack()).hasValue(bytes);
            Buffer stored = new Buffer(0).putLong(packed.checksum()).putInt(packed.size());
            stored.put(packed.data(), 0, packed.data().length);
            Fuzzer.bytes(1000, List.of(Arrays.copyOf(stored.array(), stored.size())), mutated -> {
                byte[] all = Arrays.copyOf(mutated, Math.max(12, mutated.length));
                new Packed(Buffer.intAt(all, 8), Buffer.longAt(all, 0), Arrays.copyOfRange(all, 12, all.length))
                        .unpack()
                        .ifPresent(back -> assertThat(back).isEqualTo(bytes));
            });
        }
    }

    @Test
    void aFrameArrivesAsItWasSentOrIsRefused() {
        Fuzzer.bytes(
                1500,
                Stream.of(
                                Frame.of(Frame.Kind.END, 1),
                                Frame.of(Frame.Kind.CREDIT, 2, 1 << 20),
                                Frame.of(Frame.Kind.DATA, 3, (Object) LAYOUT))
                        .map(sent -> {
                            ByteBuffer message = new Packing().pack(sent);
                            return new Fuzzer.Sample<>(Arrays.copyOf(message.array(), message.limit()), bytes -> {
                                Frame frame = new Packing().unpack(ByteBuffer.wrap(bytes));
                                assertThat(List.of(frame.kind(), frame.call()))
                                        .isEqualTo(List.of(sent.kind(), sent.call()));
                                assertThat(frame.body()).isEqualTo(sent.body());
                            });
                        })
                        .toList());
    }

    @Test
    void anAnswerGivesWholeChangesOrIsRefused() {
        List<byte[]> answers = new ArrayList<>();
        for (Change change : CHANGES) {
            RecordWriter writer = new RecordWriter(answers::add);
            writer.route(List.of("first"));
            writer.change(change);
            writer.commit(7, 8);
            writer.bookmark("here");
        }
        assertThat(answers.stream().flatMap(answer -> changes(answer).stream())).isEqualTo(CHANGES);
        Fuzzer.bytes(6000, answers, FormatsFuzzTest::changes);
    }

    private static List<Change> changes(byte[] answer) {
        Iterator<byte[]> chunks = List.of(answer).iterator();
        RecordReader reader = new RecordReader(() -> chunks.hasNext() ? Optional.of(chunks.next()) : Optional.empty());
        CheckingSink sink = new CheckingSink();
        while (reader.hasNext()) {
            reader.next(sink);
        }
        return sink.changes();
    }

    @Test
    void aQuestionHasAllThatItNeedsOrIsRefused() {
        Capture.Bookmark bookmark = new Capture.Bookmark(7, "here");
        Fuzzer.text(
                2000,
                Stream.of(
                                new Question.Hello(null, "p", "puller", 1000),
                                new Question.Plain(Question.Plain.Verb.MARK),
                                Question.OfTables.of(Question.OfTables.Verb.START, List.of(TABLE)),
                                new Question.OfLog(Question.OfLog.Verb.READ, bookmark),
                                new Question.Rows(1, TABLE),
                                new Question.Release("puller"))
                        .map(Json::write)
                        .toList(),
                json -> assertThat(Json.write(Malformed.parse(json.getBytes(UTF_8), Question.class))
                                .replaceAll("\"(server|columns)\":null", ""))
                        .doesNotContainPattern("[:,\\[]null[,\\]}]"));
    }
}
