package dev.offprint.testing;

import dev.offprint.core.Lifetime;
import dev.offprint.core.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A link on loopback to a server's port, which can be cut, slowed and silenced. */
public class Proxy implements AutoCloseable {
    /** Sees what comes down one connection. */
    protected interface Tap {
        /** May change the piece. False cuts the connection. */
        boolean pass(byte[] piece, int size);

        /** Asked after each piece. True resets the connection, so that the client can't send its next request. */
        default boolean isSpent() {
            return false;
        }
    }

    private final ServerSocket server;
    private final Set<Passage> passages = ConcurrentHashMap.newKeySet();
    private final Lifetime lifetime = new Lifetime();
    private volatile int target;
    private volatile Duration delay = Duration.ZERO;
    private volatile Duration keepalive = Duration.ofDays(1);
    private volatile boolean silent;
    private volatile boolean down;

    public Proxy() {
        try {
            server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts it. */
    public final void leadTo(int port) {
        target = port;
        var unused = Threads.start("proxy", this::accept);
    }

    public final int port() {
        return server.getLocalPort();
    }

    /** Of each piece, in both directions. */
    public final void delay(Duration time) {
        delay = time;
    }

    /** Swallows everything, and closes nothing. Afterwards new connections work, and those from before stay silent. */
    public final void silence(boolean now) {
        silent = now;
        passages.forEach(passage -> passage.stranded |= now);
    }

    /** How long after its client has left a silent connection the server learns of that. At first it never does. */
    public final void keepalive(Duration time) {
        keepalive = time;
    }

    public final void cut() {
        passages.forEach(Passage::close);
    }

    /** While it is down, every connection is cut at once. */
    public final void setDown(boolean now) {
        down = now;
        if (now) {
            cut();
        }
    }

    /** How many connections it carries. */
    public final int open() {
        return passages.size();
    }

    protected Tap tap() {
        return (piece, size) -> true;
    }

    private void accept() {
        while (!server.isClosed()) {
            try {
                new Passage(server.accept()).start();
            } catch (IOException e) {
                // It was closed.
            }
        }
    }

    private static void release(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public final void close() {
        lifetime.close();
        release(server);
        cut();
    }

    private final class Passage {
        private final Socket client;
        private final Socket served = new Socket();
        private volatile boolean stranded;

        Passage(Socket client) {
            this.client = client;
        }

        void start() {
            passages.add(this);
            stranded |= silent;
            try {
                if (down) {
                    throw new IOException("it is down");
                }
                served.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), target));
            } catch (IOException refused) {
                close();
                return;
            }
            Tap tap = tap();
            var unused = Threads.start("proxy up", () -> {
                pump(client, served, (piece, size) -> true);
                lifetime.sleep(stranded ? keepalive : Duration.ZERO);
                close();
            });
            unused = Threads.start("proxy down", () -> {
                pump(served, client, tap);
                if (!stranded) {
                    close();
                }
            });
        }

        private void pump(Socket from, Socket to, Tap tap) {
            byte[] piece = new byte[16 << 10];
            try {
                to.setTcpNoDelay(true);
                InputStream in = from.getInputStream();
                for (int size = in.read(piece);
                        size > 0 && lifetime.sleep(delay) && tap.pass(piece, size);
                        size = in.read(piece)) {
                    if (!stranded) {
                        to.getOutputStream().write(piece, 0, size);
                    }
                    if (tap.isSpent()) {
                        to.setSoLinger(true, 0);
                        return;
                    }
                }
            } catch (IOException e) {
                // It was cut.
            }
        }

        void close() {
            passages.remove(this);
            release(client);
            release(served);
        }
    }
}
