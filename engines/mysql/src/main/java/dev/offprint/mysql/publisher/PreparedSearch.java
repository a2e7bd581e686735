package dev.offprint.mysql.publisher;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Control;
import dev.offprint.mysql.binlog.Dump;
import dev.offprint.mysql.binlog.Event;
import dev.offprint.mysql.binlog.Point;
import dev.offprint.mysql.binlog.Query;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks back through the log for the rows of an XA transaction that was prepared before this reading began. */
final class PreparedSearch implements Groups.Listener {
    private final String xid;
    private @Nullable Held found;

    private PreparedSearch(String xid) {
        this.xid = xid;
    }

    /** The last prepare of that name before a point; empty if its file was purged. */
    static Optional<Held> find(Server server, Control control, String xid, Point.InFile before, Lifetime lifetime) {
        List<Point.InFile> files = new ArrayList<>(control.get(Point::files));
        Collections.reverse(files);
        PreparedSearch search = new PreparedSearch(xid);
        for (Point.InFile file : files) {
            Point.InFile at = new Point.InFile(file.file(), Point.InFile.START);
            if (search.found == null && at.place() < before.place()) {
                try (Dump dump = new Dump(server, at, 0, () -> {}, lifetime);
                        Groups groups = new Groups(search)) {
                    for (Event event = dump.next(table -> groups.isHolding());
                            event != null && at.file().equals(file.file()) && at.place() < before.place();
                            event = dump.next(table -> groups.isHolding())) {
                        at = at.after(event);
                        groups.accept(event);
                    }
                }
            }
        }
        return Optional.ofNullable(search.found);
    }

    @Override
    public void prepare(String prepared, Held events, Event last) {
        Held other = prepared.equals(xid) ? found : events;
        found = prepared.equals(xid) ? events : found;
        Optional.ofNullable(other).ifPresent(Held::close);
    }

    @Override
    public void content(Event event) {}

    @Override
    public void commit(Event last) {}

    @Override
    public void rollback(Event last) {}

    @Override
    public void verdict(Query.Verdict verdict, Event last) {}
}
