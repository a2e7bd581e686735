package dev.offprint.linked.commit;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Engines;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.link.LinkedTable;
import dev.offprint.jdbc.link.Linker;
import dev.offprint.linked.connect.Lease;
import dev.offprint.linked.connect.Linking;
import dev.offprint.linked.connect.Pool;
import dev.offprint.linked.connect.Visitor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** The servers that a session has written to since its last commit. For one thread at a time. */
public final class Enlistment {
    private final Pool pool;
    private final Linking linking;
    private final Visitor visitor;
    private final boolean single;
    private final CommitLog log;
    private final Map<String, Branch> branches = new ConcurrentSkipListMap<>();
    private @Nullable String id;

    /** @param single whether it has only one statement, and so writes to only one server */
    public Enlistment(Pool pool, Linking linking, Visitor visitor, boolean single) {
        this.pool = pool;
        this.linking = linking;
        this.visitor = visitor;
        this.single = single;
        log = new CommitLog(linking.data());
    }

    private String id() {
        id = id != null ? id : log.newId();
        return id;
    }

    /** The link that sees the transaction's writes to a server, if it has any. */
    public Optional<Lease> writer(String server) {
        return Optional.ofNullable(branches.get(server)).map(branch -> branch.lease);
    }

    /** For any thread. */
    public List<Lease> writers() {
        return branches.values().stream().map(branch -> branch.lease).toList();
    }

    /** Takes a server in. From the second on, every one must be able to prepare. */
    public void join(Server server, Lifetime waiting) {
        Server account = linking.as(visitor, server);
        if (!branches.containsKey(server.name())) {
            int number = branches.size() + 1;
            Branch branch =
                    new Branch(pool.lease(account, Linker.Purpose.WRITE, waiting), () -> id() + "-" + number, single);
            branches.put(server.name(), branch);
            branch.begin();
            branches.values().stream()
                    .filter(each -> number == 2 || (number > 2 && each.equals(branch)))
                    .forEach(each -> requirePreparable(each, waiting));
        }
    }

    /** Hears of each table before it is written to. */
    public void willWrite(String server, LinkedTable table) {
        if (!table.transactional() && !single) {
            throw ReplicationException.stop(
                    "table %s of server \"%s\" can't roll back, so it can't be in a transaction; change it with ALTER TABLE ... ENGINE = InnoDB"
                            .formatted(table.name(), server));
        }
    }

    private void requirePreparable(Branch branch, Lifetime waiting) {
        Server server = requireNonNull(linking.servers().get(branch.server()));
        Optional<String> obstacle = branch.twoPhase().isEmpty()
                ? Optional.of(Engines.of(server).name()
                        + " has no prepared transactions. Write to it in a transaction of its own")
                : branch.twoPhase().get().obstacle();
        if (obstacle.isEmpty() && linking.passesOn(visitor, server)) {
            try (Lease own = pool.lease(server, Linker.Purpose.READ, waiting)) {
                String user = own.link().twoPhase().orElseThrow().user();
                obstacle = branch.twoPhase()
                        .filter(each -> !each.canBeSettledBy(user))
                        .map(each ->
                                "after a crash its own account couldn't settle what yours has prepared. Run GRANT %s TO %s there"
                                        .formatted(Sql.quote(each.user()), Sql.quote(user)));
            }
        }
        obstacle.ifPresent(reason -> {
            throw ReplicationException.stop(
                    "nothing was committed: the transaction writes to several servers, and server \"" + server
                            + "\" can't prepare, since " + reason);
        });
    }

    /**
     * Returns what the user must know beyond that it has committed.
     *
     * @param leaving runs before its links go to others, if that is early
     */
    public Optional<String> commit(Lifetime lifetime, Runnable leaving) {
        List<Branch> all = List.copyOf(branches.values());
        if (all.size() < 2) {
            all.forEach(this::commitAlone);
            return Optional.empty();
        }
        try {
            return commitTogether(all, lifetime, leaving);
        } catch (ReplicationException e) {
            // Whoever is told of a failure will do the work again.
            if (all.stream().anyMatch(Branch::wasTold)) {
                return Optional.of(
                        "committed, but recovery has yet to finish transaction " + id() + ": " + e.message());
            }
            throw e;
        }
    }

    private Optional<String> commitTogether(List<Branch> all, Lifetime lifetime, Runnable leaving) {
        log.claiming(id(), () -> {
            log.intend(
                    id(),
                    new Intent(all.stream()
                            .map(branch -> new Intent.Party(
                                    branch.server(),
                                    branch.twoPhase().orElseThrow().identity()))
                            .toList()));
            new Coordinator(log, id()).commit(all);
            if (all.stream()
                    .allMatch(branch ->
                            branch.state() == Branch.State.COMMITTED || branch.state() == Branch.State.ROLLED_BACK)) {
                log.forget(id());
            }
            return true;
        });
        Optional<ReplicationException> failure =
                all.stream().flatMap(branch -> branch.failure().stream()).findFirst();
        boolean decided = all.stream().anyMatch(Branch::wasTold);
        if (decided && failure.isEmpty()) {
            return Optional.empty();
        }
        // A server lets nobody else settle a branch while its own session lasts.
        leaving.run();
        close();
        String left = new Recovery(pool, linking, lifetime)
                .settle(id())
                .map(doubt -> ". Recovery will finish transaction " + id()
                        + ", which `offprint transactions` lists until then")
                .orElse("");
        String cause = failure.map(ReplicationException::message)
                .orElse("the log in " + log.folder() + " couldn't be written");
        if (!decided) {
            throw ReplicationException.stop("the transaction was rolled back on every server: " + cause + left);
        }
        return Optional.of("committed, but not yet everywhere: " + cause + left).filter(notice -> !left.isEmpty());
    }

    private void commitAlone(Branch branch) {
        if (!branch.attempt(branch::commitAlone)) {
            ReplicationException failure = branch.failure().orElseThrow();
            throw failure.kind() == ReplicationException.Kind.UNREACHABLE
                    ? failure.during("it is unknown whether the transaction has committed")
                    : failure;
        }
    }

    /** Rolls back what hasn't been committed or left to recovery. */
    public void close() {
        List<Branch> all = List.copyOf(branches.values());
        branches.clear();
        for (Branch branch : all) {
            if (branch.state() == Branch.State.ACTIVE && !branch.lease.isSpoilt()) {
                var unused = branch.attempt(branch::rollback);
            }
            branch.lease.close();
        }
    }
}
