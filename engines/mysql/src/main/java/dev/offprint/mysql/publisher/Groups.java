package dev.offprint.mysql.publisher;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.ReplicationException;
import dev.offprint.mysql.binlog.Event;
import dev.offprint.mysql.binlog.Query;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds where the log's transactions begin and end, and holds back what may yet be undone. For one thread. */
final class Groups implements AutoCloseable {
    /** Hears of each transaction in turn. */
    interface Listener {
        /** An event that holds a change, or says how to read one. */
        void content(Event event);

        void commit(Event last);

        /** What was given of this transaction doesn't count. */
        void rollback(Event last);

        /** The transaction waits for its verdict. The listener is to close the events. */
        void prepare(String xid, Held events, Event last);

        void verdict(Query.Verdict verdict, Event last);
    }

    private final Listener listener;
    private boolean open;
    private boolean standalone;
    private long stamp;
    private @Nullable Held held;

    Groups(Listener listener) {
        this.listener = listener;
    }

    boolean isOpen() {
        return open;
    }

    boolean isHolding() {
        return held != null;
    }

    /** The time of the transaction's first change, which a replica keeps. */
    long stamp() {
        return stamp;
    }

    void accept(Event event) {
        switch (event.kind()) {
            case GTID -> {
                close();
                open = true;
                standalone = event.isStandalone();
                stamp = 0;
                held = event.beginsPrepare() ? new Held() : null;
            }
            case PAYLOAD -> event.unpack(this::accept);
            case STATEMENT -> statement(event, Query.of(event));
            case TABLE_MAP, INSERT, UPDATE, DELETE, PARTIAL_UPDATE -> content(event);
            case INCIDENT -> {
                content(event);
                if (standalone || !open) {
                    commit(event);
                }
            }
            case COMMIT -> commit(event);
            case XA_PREPARE -> prepare(event, Query.Prepare.of(event));
            case ROTATE, FORMAT, HEARTBEAT, AUXILIARY -> {}
            case UNKNOWN ->
                throw ReplicationException.stop(
                        "the binary log holds an event of type " + event.code()
                                + ", which this Offprint doesn't know and which may hold changes. Use an Offprint that is as new as the server");
        }
    }

    private void statement(Event event, Query query) {
        Optional<Query.Verdict> verdict = query.startsWith("XA ") ? query.verdict() : Optional.empty();
        if (query.text().equals("BEGIN") || query.startsWith("XA START")) {
            standalone = false;
            held = query.text().equals("BEGIN") ? held : new Held();
        } else if (query.text().equals("COMMIT")) {
            commit(event);
        } else if (query.text().equals("ROLLBACK")) {
            close();
            listener.rollback(event);
        } else if (verdict.isPresent()) {
            close();
            stamp = event.seconds();
            listener.verdict(verdict.get(), event);
        } else {
            held = held == null && Held.isAboutSavepoint(query) ? new Held() : held;
            content(event);
            if (standalone) {
                commit(event);
            }
        }
    }

    private void content(Event event) {
        stamp = stamp == 0 ? event.seconds() : stamp;
        if (held != null) {
            held.add(event);
        } else {
            listener.content(event);
        }
    }

    private void prepare(Event event, Query.Prepare prepare) {
        if (prepare.commits()) {
            commit(event);
            return;
        }
        Held events = requireNonNull(held, "a prepared transaction began as one");
        held = null;
        open = false;
        listener.prepare(prepare.xid(), events, event);
    }

    private void commit(Event last) {
        if (held != null) {
            held.read(listener::content);
        }
        close();
        listener.commit(last);
    }

    @Override
    public void close() {
        Optional.ofNullable(held).ifPresent(Held::close);
        held = null;
        open = false;
    }
}
