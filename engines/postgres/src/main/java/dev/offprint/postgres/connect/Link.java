package dev.offprint.postgres.connect;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.time.Duration;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** The driver's socket, with a way to wait for input that never leaves the driver in the middle of a message. */
public final class Link extends Socket {
    /** How a connection's sockets are made. */
    enum Purpose {
        STATEMENTS,
        LOG
    }

    // With a small window the server's messages gather in its own socket, instead of each waking the reader, which
    // more than halves what sending costs it. On a real network it would limit the speed, so it is for loopback only.
    private static final int LOOPBACK_LOG_WINDOW = 32 << 10;
    private static final int KEEPALIVE_IDLE_SECONDS = 20;
    private static final int KEEPALIVE_INTERVAL_SECONDS = 5;

    private final Purpose purpose;
    private @Nullable Input input;

    Link(Purpose purpose) {
        this.purpose = purpose;
    }

    @Override
    public void connect(SocketAddress endpoint, int timeout) throws IOException {
        if (purpose == Purpose.LOG
                && endpoint instanceof InetSocketAddress address
                && !address.isUnresolved()
                && address.getAddress().isLoopbackAddress()) {
            setReceiveBufferSize(LOOPBACK_LOG_WINDOW);
        }
        super.connect(endpoint, timeout);
        // A statement may rightly take hours, so only the network can tell that a silent server is gone.
        setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        if (supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
            setOption(ExtendedSocketOptions.TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS);
            setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, KEEPALIVE_INTERVAL_SECONDS);
        }
    }

    @Override
    public InputStream getInputStream() throws IOException {
        return purpose == Purpose.LOG ? input() : super.getInputStream();
    }

    private Input input() throws IOException {
        if (input == null) {
            input = new Input(super.getInputStream());
        }
        return input;
    }

    /** Whether bytes have arrived that the driver hasn't taken, which it can't tell itself under TLS. */
    public boolean hasInput() throws IOException {
        return input().available() > 0;
    }

    /** Waits until a read wouldn't block, and returns false if that takes too long. */
    public boolean awaitInput(Duration longest) throws IOException {
        int usual = getSoTimeout();
        setSoTimeout((int) longest.toMillis());
        try {
            input().peek();
            return true;
        } catch (SocketTimeoutException e) {
            return false;
        } finally {
            setSoTimeout(usual);
        }
    }

    private static final class Input extends BufferedInputStream {
        Input(InputStream source) {
            super(source, 64 << 10);
        }

        void peek() throws IOException {
            if (read() >= 0) {
                pos--;
            }
        }

        @Override
        public synchronized int available() throws IOException {
            return count > pos ? count - pos : super.available();
        }
    }
}
