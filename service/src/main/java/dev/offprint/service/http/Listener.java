package dev.offprint.service.http;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.service.config.Settings;
import dev.offprint.service.operations.Office;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.util.JavalinException;
import io.javalin.websocket.WsHandlerType;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import nl.altindag.ssl.SSLFactory;
import nl.altindag.ssl.pem.util.PemUtils;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP server at one address, with or without TLS. */
public final class Listener implements AutoCloseable {
    public static final int LARGEST_BODY = 1 << 20;
    private static final Logger LOG = LoggerFactory.getLogger(Listener.class);
    private static final int MOST_THREADS = 250;
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(1);

    private final Settings.Listen listen;
    private final Lifetime lifetime;
    private final List<String> routes = new ArrayList<>();
    private final SslContextFactory.@Nullable Server tls;
    private final Javalin server;
    private List<Long> certificateTimes;

    private Listener(Settings.Listen listen, int port, Office office, List<Face> faces, Lifetime parent) {
        this.listen = listen;
        certificateTimes = certificateTimes();
        tls = listen.tls() == null ? null : new SslContextFactory.Server();
        if (tls != null) {
            tls.setSslContext(context(requireNonNull(listen.tls())));
        }
        lifetime = parent.child();
        server = Javalin.create(config -> {
            configure(config, port);
            config.routes.before(context -> {
                if (!context.path().startsWith("/assets/")) {
                    office.catchUp();
                }
            });
            faces.forEach(face -> face.mount(config, office, lifetime));
        });
    }

    /** Another distributor on this machine may have the default port, which is no reason not to replicate. */
    public static Listener start(Settings.Listen listen, Office office, List<Face> faces, Lifetime lifetime) {
        Settings.Address address = requireNonNull(listen.address());
        for (int port : listen.chosen() ? List.of(address.port()) : List.of(address.port(), 0)) {
            Listener listener = new Listener(listen, port, office, faces, lifetime);
            try {
                listener.server.start();
                if (port != address.port()) {
                    LOG.warn("{} is taken, so this distributor listens on another port; `listen` chooses one", address);
                }
                return listener;
            } catch (JavalinException e) {
                LOG.debug("can't listen", e);
                listener.close();
            }
        }
        throw ReplicationException.stop(
                "can't listen on " + address
                        + ": another program has that port, or it isn't this machine's or this user's to take. Change `listen`");
    }

    private void configure(JavalinConfig config, int port) {
        config.startup.showJavalinBanner = false;
        config.startup.showOldJavalinVersionWarning = false;
        config.startup.startupWatcherEnabled = false;
        config.http.maxRequestSize = LARGEST_BODY;
        config.http.prefer405over404 = true;
        QueuedThreadPool threads = new QueuedThreadPool(MOST_THREADS, 4);
        threads.setName("http");
        threads.setDaemon(true);
        threads.setStopTimeout(2000);
        config.jetty.threadPool = threads;
        config.jetty.addConnector((jetty, usual) -> {
            HttpConfiguration http = new HttpConfiguration(usual);
            http.setSendServerVersion(false);
            // Users' names may hold any sign, and no route leads to a file.
            http.setUriCompliance(UriCompliance.DEFAULT.with(
                    "names",
                    UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
                    UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
                    UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS));
            if (tls != null) {
                http.addCustomizer(new SecureRequestCustomizer(false));
            }
            ServerConnector connector = new ServerConnector(
                    jetty, 1, 1, AbstractConnectionFactory.getFactories(tls, new HttpConnectionFactory(http)));
            connector.setHost(requireNonNull(listen.address()).host());
            connector.setPort(port);
            connector.setIdleTimeout(IDLE_TIMEOUT.toMillis());
            return connector;
        });
        config.events.handlerAdded(added -> {
            if (added.getHttpMethod().isHttpMethod()) {
                routes.add(added.getHttpMethod().name() + " " + added.getPath());
            }
        });
        config.events.wsHandlerAdded(added -> {
            if (added.getHandlerType() == WsHandlerType.WEBSOCKET) {
                routes.add("WEBSOCKET " + added.getPath());
            }
        });
        config.routes.before(
                context -> context.header("X-Content-Type-Options", "nosniff").header("Cache-Control", "no-store"));
    }

    static SSLContext context(Settings.Tls files) {
        try {
            return SSLFactory.builder()
                    .withIdentityMaterial(PemUtils.loadIdentityMaterial(files.certificate(), files.key()))
                    .build()
                    .getSslContext();
        } catch (RuntimeException e) {
            throw new ReplicationException(
                    ReplicationException.Kind.USAGE,
                    "can't use the certificate %s with the key %s; both must be readable files in PEM, and the key must have no passphrase"
                            .formatted(files.certificate(), files.key()),
                    e);
        }
    }

    /** Takes a certificate that has been renewed, and keeps the connections. */
    void renewCertificate() {
        List<Long> times = certificateTimes();
        if (tls != null && !times.equals(certificateTimes)) {
            SSLContext next = context(requireNonNull(listen.tls()));
            certificateTimes = times;
            try {
                tls.reload(factory -> factory.setSslContext(next));
            } catch (Exception e) {
                throw ReplicationException.stop("can't take the new certificate: " + e, e);
            }
            LOG.info("took the new certificate");
        }
    }

    private List<Long> certificateTimes() {
        return Stream.ofNullable(listen.tls())
                .flatMap(files -> Stream.of(files.certificate(), files.key()))
                .map(file -> file.toFile().lastModified())
                .toList();
    }

    public URI address() {
        return address("localhost");
    }

    /** With the name of this machine, for when it listens on all its addresses. */
    public URI address(String machine) {
        String host = requireNonNull(listen.address()).host();
        return URI.create((tls == null ? "http://" : "https://")
                + new Settings.Address(host.matches("0\\.0\\.0\\.0|::") ? machine : host, server.port()));
    }

    /** Each as its method, or WEBSOCKET, and its path. */
    public List<String> routes() {
        return List.copyOf(routes);
    }

    @Override
    public void close() {
        lifetime.close();
        server.stop();
    }
}
