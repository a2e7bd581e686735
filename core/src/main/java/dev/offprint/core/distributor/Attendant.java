package dev.offprint.core.distributor;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.store.DistributionStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps other processes in touch with the agents of this one: tells them the status, and takes their requests. */
final class Attendant {
    private static final Logger LOG = LoggerFactory.getLogger(Attendant.class);

    private final Agents agents;
    private final Mailbox mailbox;
    private final Role role;
    private final Runnable beforeRequest;

    Attendant(DistributionStore store, Agents agents, Role role, Runnable beforeRequest) {
        this.agents = agents;
        this.mailbox = new Mailbox(store.catalog());
        this.role = role;
        this.beforeRequest = beforeRequest;
    }

    void attend() {
        try {
            agents.publish();
            mailbox.serve(this::takes, (request, wanted) -> {
                agents.quiet().stir();
                try {
                    return role.serve(request, wanted);
                } finally {
                    if (request.verb().stopsAgents()) {
                        agents.start();
                    }
                }
            });
        } catch (ReplicationException e) {
            if (!e.isTransient()) {
                throw e;
            }
            LOG.debug("the store is unavailable", e);
        }
    }

    private boolean takes(Request request) {
        beforeRequest.run();
        return role.takes(request);
    }
}
