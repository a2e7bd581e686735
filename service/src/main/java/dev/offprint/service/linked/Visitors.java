package dev.offprint.service.linked;

import dev.offprint.core.Lifetime;
import dev.offprint.linked.LinkedServers;
import dev.offprint.linked.LinkedSession;
import dev.offprint.linked.commit.Recovery;
import dev.offprint.linked.connect.Visitor;
import dev.offprint.service.access.Audit;
import dev.offprint.service.access.Caller;
import dev.offprint.service.operations.Office;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Gives callers their sessions on the linked servers. Safe for any thread. */
public final class Visitors implements AutoCloseable {
    private final Office office;
    private final LinkedServers servers;
    private final Map<String, Instant> audited = new ConcurrentHashMap<>();

    public Visitors(Office office) {
        this.office = office;
        servers = new LinkedServers(() -> office.settings().linking());
    }

    /** The password is the caller's own, if they have just proved it. */
    public static Visitor of(Caller caller, @Nullable String password) {
        return new Visitor(
                caller.name(),
                caller.proof() == Caller.Proof.LOCAL
                        ? Visitor.Standing.LOCAL
                        : caller.isAdmin() ? Visitor.Standing.ADMIN : Visitor.Standing.LOGIN,
                password);
    }

    /** The audit trail hears of a login's first write to a server in each hour, and not of the values. */
    public LinkedSession open(Visitor visitor) {
        return servers.open(visitor, server -> {
            Instant hour = Instant.now().truncatedTo(ChronoUnit.HOURS);
            String key = visitor.login() + " " + server;
            if (visitor.standing() != Visitor.Standing.LOCAL && !hour.equals(audited.get(key))) {
                new Audit(office.store().catalog()).note(visitor.login(), "write to server " + server + " with SQL");
                // Only now, so that an entry that couldn't be written is tried again before the next write.
                audited.put(key, hour);
            }
        });
    }

    public Recovery recovery(Lifetime lifetime) {
        return servers.recovery(lifetime);
    }

    @Override
    public void close() {
        servers.close();
    }
}
