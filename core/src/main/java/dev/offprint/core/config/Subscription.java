package dev.offprint.core.config;

import dev.offprint.core.Conflict;
import dev.offprint.core.ReplicationException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A publication, or some of its articles, delivered to one subscriber.
 *
 * @param articles those that it takes; null for all
 * @param schedule when its snapshots are taken; continuous is as soon as one is needed
 * @param protect whether the subscriber refuses its own users' writes to replicated rows
 * @param passOver the conflicts at which a command is left out, and kept in the journal
 * @param independent whether it has a distribution agent to itself
 */
public record Subscription(
        String name,
        Publication publication,
        Server server,
        @Nullable List<ArticlePattern> articles,
        Sync sync,
        Schedule schedule,
        Existing existing,
        boolean protect,
        boolean independent,
        SnapshotSettings snapshot,
        Ddl ddl,
        AgentSettings distribution,
        Set<Conflict> passOver,
        Deliver deliver) {
    /** How its tables get their rows. */
    public enum Sync {
        AUTOMATIC,
        /** From files that the user carries over. */
        MANUAL,
        /** The user vouches that they have them. */
        NONE,
        /** From one snapshot after another, with no log. */
        REFRESH
    }

    /** One that delivers the rows of every article, with the usual settings, for a store in this folder. */
    public static Subscription of(
            String name, Publication publication, Server subscriber, Sync sync, Existing existing, Path data) {
        return new Subscription(
                name,
                publication,
                subscriber,
                null,
                sync,
                sync == Sync.REFRESH ? Schedule.ON_DEMAND : Schedule.CONTINUOUS,
                existing,
                false,
                false,
                SnapshotSettings.usual(data),
                Ddl.USUAL,
                AgentSettings.USUAL,
                Set.of(),
                new Deliver.Rows());
    }

    public Server publisher() {
        return publication.server();
    }

    /** Its distribution agent's name. One agent serves a pair of servers, so that a transaction arrives whole. */
    public String agent() {
        String pair = publisher().name() + ">" + server.name();
        return isRefresh()
                ? pair + ">" + name + ">refresh"
                : !deliversRows()
                        ? pair + ">" + name + (deliver instanceof Deliver.Events ? ">events" : ">tracking")
                        : independent ? pair + ">" + name : pair;
    }

    /** Whether its snapshots wait for their turn. */
    public boolean defersSnapshots() {
        return !schedule.equals(Schedule.CONTINUOUS);
    }

    public boolean deliversRows() {
        return deliver instanceof Deliver.Rows;
    }

    public void refuseUnlessRows(String verb) {
        if (!deliversRows()) {
            throw ReplicationException.usage(
                    "subscription \"" + name + "\" keeps no copy of its tables, so there is none to " + verb);
        }
    }

    public boolean isRefresh() {
        return sync == Sync.REFRESH;
    }
}
