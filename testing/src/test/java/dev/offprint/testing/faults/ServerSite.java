package dev.offprint.testing.faults;

import dev.offprint.testing.Db;
import dev.offprint.testing.Proxy;
import java.util.Map;

/** A database on a server of its own, with a proxy in front. */
abstract class ServerSite<D extends Db> implements Site.Database, Site.Served {
    final D db;
    final Proxy link = new Proxy();
    private final int port;
    private final String timeouts;

    /** The time-outs end the URL that Offprint gets, so that it soon notices a silent link. */
    ServerSite(D db, int port, String timeouts) {
        this.db = db;
        this.port = port;
        this.timeouts = timeouts;
        link.leadTo(port);
    }

    /** The database's URL at another port. */
    String urlAt(int other) {
        return db.url().replace(":" + port + "/", ":" + other + "/");
    }

    @Override
    public Map<String, Object> server() {
        return Map.of("url", urlAt(link.port()) + timeouts);
    }

    @Override
    public Db db() {
        return db;
    }

    @Override
    public Proxy link() {
        return link;
    }
}
