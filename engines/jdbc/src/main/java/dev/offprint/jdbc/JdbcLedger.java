package dev.offprint.jdbc;

import static java.util.Objects.requireNonNullElseGet;

import dev.offprint.core.Ids;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Ledger;
import dev.offprint.core.model.Position;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** A subscriber's ledger as tables, with one for the receipts of manual snapshots. The engine says how they come and go. */
public abstract class JdbcLedger implements Ledger {
    private final String positions;
    private final String copies;
    private final String receipts;
    private final String sinks;

    /** The copies that were last read, by their text. They are asked for often, and seldom change. */
    private Map<String, Copy> parsed = Map.of();

    /** What a sink keeps: how often it has committed, how many events it has numbered, and its progress. */
    public record Kept(long version, long events, String body) {}

    /** The prefix comes before each table's name. */
    protected JdbcLedger(String prefix) {
        positions = prefix + "position";
        copies = prefix + "copy";
        receipts = prefix + "receipt";
        sinks = prefix + "sink";
    }

    protected abstract boolean isInstalled();

    protected abstract Sql reading();

    /** The connection, in a transaction that may write, with the session's earlier writes sent. */
    protected abstract Sql writing();

    /** A write of text and whole numbers whose count doesn't matter, so that its failure may show only at the commit. */
    protected void write(String statement, Object... values) {
        writing().update(statement, values);
    }

    /** The statements that create the ledger's tables, by the table's name. */
    protected final Map<String, String> definitions(IntFunction<String> shortText, String longText, String bigint) {
        String agent = "store %s not null, agent %s not null".formatted(shortText.apply(32), shortText.apply(300));
        Map<String, String> tables = new LinkedHashMap<>();
        tables.put(
                positions,
                "%s, publisher %s not null, epoch %s not null, place %4$s not null, part_place %4$s not null, part_commands %4$s not null, primary key (store, agent)"
                        .formatted(agent, shortText.apply(2000), shortText.apply(32), bigint));
        tables.put(
                receipts,
                "id %s not null primary key, loaded integer not null, constraint \"this snapshot is loaded already, or out of date\" check (loaded < 2)"
                        .formatted(shortText.apply(32)));
        tables.put(
                sinks,
                "agent %s not null primary key, version %s not null, events %2$s not null, body %3$s not null"
                        .formatted(shortText.apply(300), bigint, longText));
        tables.put(
                copies,
                "%s, destination %s not null, aside integer not null, body %s not null, primary key (store, agent, destination, aside)"
                        .formatted(agent, shortText.apply(32), longText));
        tables.replaceAll("create table %s (%s)"::formatted);
        return tables;
    }

    /** For an engine that has the type {@code text}, and creates tables inside a transaction. */
    protected final void createTables() {
        Sql sql = writing();
        if (!isInstalled()) {
            definitions(length -> "text", "text", "bigint").values().forEach(sql::execute);
        }
    }

    /** Moves a position by compare-and-set, or fails as busy. */
    public final void move(AgentId agent, long from, long to) {
        Sql sql = writing();
        if (!isInstalled()
                || sql.update(
                                "update " + positions + " set place = ? where store = ? and agent = ? and place = ?",
                                to,
                                agent.store(),
                                agent.name(),
                                from)
                        != 1) {
            throw ReplicationException.busy(movedByAnother());
        }
    }

    /** Where each definition commits by itself, an install or a removal that was interrupted leaves only some of the tables. */
    protected boolean has(String table) {
        return true;
    }

    /** Returns whether they were unused. */
    protected final boolean dropTablesIfUnused() {
        if (Stream.of(positions, copies, sinks)
                .anyMatch(table -> has(table) && writing().number("select count(*) from " + table) > 0)) {
            return false;
        }
        Stream.of(copies, positions, sinks, receipts).forEach(this::drop);
        return true;
    }

    protected final void drop(String table) {
        if (has(table)) {
            writing().execute("drop table " + table);
        }
    }

    @Override
    public Optional<Position> position(AgentId agent) {
        return !isInstalled()
                ? Optional.empty()
                : reading()
                        .first(
                                "select publisher, epoch, place from " + positions + " where store = ? and agent = ?",
                                row -> new Position(row.getString(1), row.getString(2), row.getLong(3)),
                                agent.store(),
                                agent.name());
    }

    @Override
    public final void setPosition(AgentId agent, Position position) {
        removePosition(agent);
        writing()
                .update(
                        "insert into " + positions + " values (?, ?, ?, ?, ?, 0, 0)",
                        agent.store(),
                        agent.name(),
                        position.publisher(),
                        position.epoch(),
                        position.place());
    }

    @Override
    public final void removePosition(AgentId agent) {
        writing().update("delete from " + positions + " where store = ? and agent = ?", agent.store(), agent.name());
    }

    @Override
    public final Part part(AgentId agent) {
        return reading()
                .first(
                        "select part_place, part_commands from " + positions + " where store = ? and agent = ?",
                        row -> new Part(row.getLong(1), row.getLong(2)),
                        agent.store(),
                        agent.name())
                .orElse(Part.NONE);
    }

    @Override
    public final void stopInside(AgentId agent, long place, Part from, Part to) {
        if (writing()
                        .update(
                                "update " + positions
                                        + " set place = ?, part_place = ?, part_commands = ? where store = ? and agent = ? and part_place = ? and part_commands = ?",
                                place,
                                to.place(),
                                to.commands(),
                                agent.store(),
                                agent.name(),
                                from.place(),
                                from.commands())
                != 1) {
            throw ReplicationException.busy(movedByAnother());
        }
    }

    @Override
    public final List<Copy> copies() {
        Map<String, Copy> earlier = parsed;
        parsed = new HashMap<>();
        return !isInstalled()
                ? List.of()
                : reading().strings("select body from " + copies).stream()
                        .map(body -> parsed.computeIfAbsent(
                                body,
                                unread -> requireNonNullElseGet(
                                        earlier.get(body), () -> Copy.FORMAT.read(body, Copy.class))))
                        .sorted(Comparator.comparing(copy -> copy.destination().toString()))
                        .toList();
    }

    @Override
    public final void put(Copy copy) {
        remove(copy);
        write(
                "insert into " + copies + " values (?, ?, ?, ?, ?)",
                copy.agent().store(),
                copy.agent().name(),
                destination(copy),
                copy.isAside() ? 1 : 0,
                Copy.FORMAT.write(copy));
    }

    @Override
    public final void remove(Copy copy) {
        write(
                "delete from " + copies + " where store = ? and agent = ? and destination = ? and aside = ?",
                copy.agent().store(),
                copy.agent().name(),
                destination(copy),
                copy.isAside() ? 1 : 0);
    }

    @Override
    public final void awaitReceipt(Copy copy) {
        writing().update("insert into " + receipts + " values (?, 0)", copy.receipt());
    }

    /** Breaks a constraint whose name is the message, since not every engine has a statement that raises one. */
    @Override
    public final String requiringWait(Copy copy) {
        return "insert into %s select '', 2 from (select 1) one where not exists (select 1 from %1$s where id = '%s' and loaded = 0);\n"
                .formatted(receipts, copy.receipt());
    }

    @Override
    public final boolean takeReceipt(Copy copy) {
        boolean loaded = writing().exists("select 1 from " + receipts + " where id = ? and loaded = 1", copy.receipt());
        writing().update("delete from " + receipts + " where id = ?", copy.receipt());
        return loaded;
    }

    public final Optional<Kept> kept(String agent) {
        return !isInstalled()
                ? Optional.empty()
                : reading()
                        .first(
                                "select version, events, body from " + sinks + " where agent = ?",
                                row -> new Kept(row.getLong(1), row.getLong(2), row.getString(3)),
                                agent);
    }

    /** Fails as busy unless the version before it is the one that is kept. */
    public final void keep(String agent, Kept next) {
        String statement = next.version() == 1
                ? "insert into " + sinks + " (version, events, body, agent) values (?, ?, ?, ?)"
                : "update " + sinks + " set version = ?, events = ?, body = ? where agent = ? and version = "
                        + (next.version() - 1);
        if ((next.version() == 1 && kept(agent).isPresent())
                || writing().update(statement, next.version(), next.events(), next.body(), agent) != 1) {
            throw ReplicationException.busy(movedByAnother());
        }
    }

    public final void release(String agent) {
        writing().update("delete from " + sinks + " where agent = ?", agent);
    }

    private static String destination(Copy copy) {
        return Ids.of(copy.destination().schema(), copy.destination().name());
    }

    /** What to say when a position wasn't where its agent left it. */
    public static String movedByAnother() {
        return "the position at the subscriber has moved: another process applies this subscription, or the subscriber was restored";
    }
}
