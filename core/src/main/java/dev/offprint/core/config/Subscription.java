package dev.offprint.core.config;

/** A publication delivered to one subscriber. */
public record Subscription(String name, Publication publication, Server server, Existing existing) {
    /** Its distribution agent's name. One agent serves a pair of servers, so that a transaction arrives whole. */
    public String agent() {
        return agent(publication.server().name(), server.name());
    }

    public static String agent(String publisher, String subscriber) {
        return publisher + ">" + subscriber;
    }
}
