package dev.offprint.core.events;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Folders;
import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Amounts;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.RowSink;
import dev.offprint.core.feed.SnapshotReader;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.snapshot.Loading;
import dev.offprint.core.snapshot.SnapshotProgress;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A snapshot's rows on their way to a sink. They are kept in files first, so that a delivery that is interrupted goes on with
 * the very same rows, and a slow sink doesn't hold the publisher's snapshot open.
 */
record Reads(Subscription subscription, Lifetime lifetime) {
    private static final Logger LOG = LoggerFactory.getLogger(Reads.class);
    private static final int BUFFER = 1 << 16;
    private static final long BYTES_PER_COMMIT = 16 << 20;

    /** A disk that takes less is full of something else, which may pass. Reading more again and again would burden the publisher. */
    private static final long CHEAP_BYTES = 64 << 20;

    private Path file(Name arrival, long place) {
        return subscription.snapshot().reads().resolve(Ids.of(arrival.schema(), arrival.name(), Long.toString(place)));
    }

    /** Durable on return. */
    Lineup.Read keep(SnapshotReader snapshot, Cut cut, boolean again, SnapshotProgress.Meter meter) {
        Path file = file(cut.arrival(), snapshot.position().place());
        try {
            Folders.createPrivate(subscription.snapshot().reads());
            try (FileOutputStream raw =
                            new FileOutputStream(Folders.createPrivateFile(file).toFile());
                    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(raw, BUFFER))) {
                long rows = new Loading(snapshot, cut, subscription.snapshot(), meter)
                        .whole(RowSink.of(row -> write(row, out)), lifetime);
                out.flush();
                raw.getFD().sync();
                return new Lineup.Read(
                        cut.arrival(), snapshot.layout(cut.source().name()).encoding(), rows, again);
            }
        } catch (IOException | UncheckedIOException e) {
            long kept = keptBytes();
            discard();
            throw new ReplicationException(
                    kept < CHEAP_BYTES ? ReplicationException.Kind.UNREACHABLE : ReplicationException.Kind.STOP,
                    "can't keep the rows of table " + cut.source().name() + " in "
                            + subscription.snapshot().reads() + " (" + e + "); set `snapshot.folder` to one with room",
                    e);
        } catch (ReplicationException e) {
            throw e.during("reading table " + cut.source().name());
        }
    }

    private long keptBytes() {
        return Stream.ofNullable(subscription.snapshot().reads().toFile().listFiles())
                .flatMap(Stream::of)
                .mapToLong(File::length)
                .sum();
    }

    private static void write(Row row, DataOutputStream out) {
        try {
            out.writeInt(row.length());
            out.write(row.bytes(), row.offset(), row.length());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Delivers what is left of the lineup's reads. They start again if one is outdated, or its file is gone, as after a restore from a backup. */
    void deliver(Dispatch dispatch, Sink sink, Predicate<Name> outdated) {
        Lineup lineup = dispatch.lineup();
        long place = dispatch.progress().position().place();
        Set<Name> arrivals = lineup.reads().stream().map(Lineup.Read::arrival).collect(toSet());
        if (arrivals.stream().allMatch(arrival -> !outdated.test(arrival) && Files.exists(file(arrival, place)))) {
            send(dispatch, sink, place);
        } else {
            lineup = lineup.with(lineup.members().stream()
                    .map(member -> arrivals.contains(member.cut().arrival()) ? member.in(Lineup.State.STALE) : member)
                    .toList());
        }
        dispatch.commit(lineup.reading(List.of()), place);
        discard();
    }

    void discard() {
        Folders.delete(subscription.snapshot().reads());
    }

    private void send(Dispatch dispatch, Sink sink, long place) {
        Map<Name, Lineup.Member> members = dispatch.lineup().byArrival();
        Event.Source source = Event.Source.outsideLog(place);
        long total = dispatch.lineup().reads().stream()
                .mapToLong(read -> read.rows() + (read.again() ? 1 : 0))
                .sum();
        long done = dispatch.progress().part().commands();
        long order = 0;
        long bytes = 0;
        for (Lineup.Read read : dispatch.lineup().reads()) {
            Cut cut = requireNonNull(members.get(read.arrival())).cut();
            if (read.again() && ++order > done) {
                dispatch.add(new Event.Truncated(cut, new Event.Stamp(source, order, 0, false)));
            }
            try (DataInputStream in = new DataInputStream(
                    new BufferedInputStream(Files.newInputStream(file(read.arrival(), place)), BUFFER))) {
                for (long number = 1; number <= read.rows(); number++) {
                    byte[] held = new byte[in.readInt()];
                    in.readFully(held);
                    if (++order > done) {
                        Row row = new Row(held, 0, held.length);
                        dispatch.add(new Event.OfRow(
                                cut,
                                read.encoding(),
                                Event.Operation.READ,
                                row,
                                null,
                                row,
                                null,
                                new Event.Stamp(source, order, number, order == total)));
                        bytes += held.length;
                    }
                    if (bytes >= BYTES_PER_COMMIT || (bytes > 0 && sink.mustCommit())) {
                        lifetime.check();
                        dispatch.commit(new Progress.Part(0, order, Map.of()));
                        bytes = 0;
                    }
                }
            } catch (IOException e) {
                throw ReplicationException.stop(
                        "can't read the rows of table " + cut.source().name() + " in "
                                + subscription.snapshot().reads() + " (" + e
                                + "). Delete that folder to have them read again",
                        e);
            }
            LOG.info(
                    "{}: delivered {}, {}",
                    subscription.name(),
                    cut.source().name(),
                    Amounts.count(read.rows(), "row"));
        }
    }
}
