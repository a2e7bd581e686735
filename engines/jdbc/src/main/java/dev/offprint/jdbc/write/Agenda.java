package dev.offprint.jdbc.write;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.model.Name;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The statements that change tables' definitions as part of a transaction. Where such a statement would commit by
 * itself, they are written into the transaction as rows and run after its commit, so that a crash can't part them
 * from it: the next session runs what is left.
 */
public final class Agenda {
    static final Name TABLE = Name.of(SqlSession.PREFIX + "agenda");

    /**
     * One statement, which may be tried again after a crash.
     *
     * @param table a table whose existence says whether it is still to be done; null if it is safe to repeat
     * @param whileExists whether that is while the table exists, or while it doesn't
     * @param tidying whether nothing depends on it
     */
    public record Step(String sql, @Nullable Name table, boolean whileExists, boolean tidying) {
        /** One that nothing depends on, and whose failure is only a warning. */
        public static Step attempt(String sql) {
            return new Step(sql, null, true, true);
        }

        public static Step repeatable(String sql) {
            return new Step(sql, null, true, false);
        }

        public static Step whileExists(Name table, String sql) {
            return new Step(sql, table, true, false);
        }
    }

    private final SqlSession session;
    private final boolean deferred;
    private final List<Step> first = new ArrayList<>();
    private @Nullable Step joined;
    private final List<Step> steps = new ArrayList<>();
    private final List<Runnable> afterwards = new ArrayList<>();
    /** Of work after a commit. A table then lags behind the ledger, so the session is fit only to be closed. */
    private @Nullable ReplicationException failure;

    /** Without {@code deferred}, each statement runs at once. */
    public Agenda(SqlSession session, boolean deferred) {
        this.session = session;
        this.deferred = deferred;
    }

    public boolean isDeferred() {
        return deferred;
    }

    public void add(Step step) {
        if (deferred) {
            steps.add(step);
        } else {
            run(step);
        }
    }

    /** Adds a part to the one statement that begins so. It runs after the tables in its way are dropped, and before all else. */
    public void join(String beginning, String part, Name whileExists) {
        joined = Step.whileExists(whileExists, joined == null ? beginning + part : joined.sql() + ", " + part);
    }

    /** Adds a statement that makes way for others. */
    void addFirst(Step step) {
        if (deferred) {
            first.add(step);
        } else {
            run(step);
        }
    }

    /** Has work follow the commit, while the session still has its locks. */
    void afterCommit(Runnable work) {
        afterwards.add(work);
    }

    private List<Step> all() {
        return Stream.of(first.stream(), Stream.ofNullable(joined), steps.stream())
                .flatMap(each -> each)
                .toList();
    }

    private void forget() {
        first.clear();
        joined = null;
        steps.clear();
        afterwards.clear();
    }

    /** Whether the transaction's tables are not yet as its next statement would expect. */
    boolean isBehind() {
        return all().stream().anyMatch(step -> !step.tidying());
    }

    void commit() {
        refuseIfFailed();
        List<Step> all = all();
        List<Runnable> work = List.copyOf(afterwards);
        forget();
        if (!all.isEmpty()) {
            session.lock();
            long number = session.write().number("select coalesce(max(step), 0) from " + TABLE.name());
            for (Step step : all) {
                session.write()
                        .update("insert into " + TABLE.name() + " values (?, ?)", ++number, Copy.FORMAT.write(step));
            }
        }

        session.commit();
        try {
            if (!all.isEmpty()) {
                runStored();
            }
            work.forEach(Runnable::run);
        } catch (ReplicationException e) {
            failure = e;
            throw e;
        }
        session.unlock();
    }

    void rollback() {
        forget();
        session.rollback();
        session.unlock();
        refuseIfFailed();
    }

    private void refuseIfFailed() {
        if (failure != null) {
            throw failure;
        }
    }

    /** For a new session. */
    void recover() {
        if (deferred && session.exists(TABLE) && session.sql().number("select count(*) from " + TABLE.name()) > 0) {
            session.lock();
            runStored();
        }
        rollback();
    }

    private void runStored() {
        for (Map.Entry<Long, String> stored : session.sql()
                .list(
                        "select step, body from " + TABLE.name() + " order by step",
                        row -> Map.entry(row.getLong(1), row.getString(2)))) {
            run(Copy.FORMAT.read(stored.getValue(), Step.class));
            session.write().update("delete from " + TABLE.name() + " where step = ?", stored.getKey());
            session.commit();
        }
    }

    private void run(Step step) {
        Name table = step.table();
        if (table == null || session.exists(table) == step.whileExists()) {
            try {
                session.write().execute(step.sql());
            } catch (ReplicationException e) {
                if (e.isTransient() || !deferred || !step.tidying()) {
                    throw e;
                }
                LoggerFactory.getLogger(Agenda.class).warn("{} failed: {}", step.sql(), e.message());
            }
        }
    }
}
