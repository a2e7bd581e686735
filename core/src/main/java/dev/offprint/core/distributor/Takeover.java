package dev.offprint.core.distributor;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Source;
import dev.offprint.core.snapshot.Article;
import dev.offprint.core.snapshot.Holdings;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Takes over the tables that a lost store, or an agent that this store no longer has, once filled. */
record Takeover(AgentId id, Registry registry, Source source, Subscriber subscriber) {
    /** Leaves them abandoned under this agent, in the subscriber's open transaction. Returns what to tell the user. */
    List<String> take(Holdings holdings, List<Article> articles) {
        Set<String> known = registry.subscriptions().all().values().stream()
                .filter(registration -> registration.mode() != Registration.Mode.DROPPED)
                .map(Registration::agent)
                .collect(toSet());
        String publisher = source.identity();
        Set<AgentId> predecessors = new LinkedHashSet<>();
        for (Article article : articles) {
            holdings.orphan(article, publisher)
                    .filter(orphan -> !orphan.agent().store().equals(id.store())
                            || !known.contains(orphan.agent().name()))
                    .ifPresent(orphan -> {
                        subscriber.destinations().unguard(orphan);
                        subscriber.ledger().remove(orphan);
                        subscriber
                                .ledger()
                                .put(orphan.ownedBy(id, article.subscription().name())
                                        .againFrom(Copy.State.ABANDONED)
                                        .guarded(false));
                        predecessors.add(orphan.agent());
                    });
        }
        List<String> lines = new ArrayList<>();
        for (AgentId predecessor : predecessors) {
            subscriber.ledger().removePosition(predecessor);
            if (id.succeeds(predecessor)) {
                // Nothing reads that store's log any more, and it would fill the publisher's disk.
                source.capture().remove(predecessor.store());
                lines.add("removed from publisher \"%s\" what the lost store %s had put there"
                        .formatted(source.name(), predecessor.store()));
            } else if (!predecessor.store().equals(id.store())
                    && !source.capture().removal(predecessor.store()).isEmpty()) {
                lines.add(
                        "publisher \"%s\" still keeps its log for the store %s, which was in another folder. If that is lost for good, run there:\n%s"
                                .formatted(
                                        source.name(),
                                        predecessor.store(),
                                        source.capture().removal(predecessor.store())));
            }
        }
        return lines;
    }
}
