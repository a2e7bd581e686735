package dev.offprint.postgres.connect;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.net.SocketFactory;

/** Lets the driver, which makes its factory from a class name and a string, use sockets that Offprint holds. */
public final class LinkFactory extends SocketFactory {
    static final Map<String, Supplier<Link>> CONNECTING = new ConcurrentHashMap<>();

    private final Supplier<Link> links;

    public LinkFactory(String token) {
        links = requireNonNull(CONNECTING.get(token));
    }

    @Override
    public Socket createSocket() {
        return links.get();
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return createSocket(InetAddress.getAllByName(host)[0], port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        Socket socket = createSocket();
        socket.connect(new InetSocketAddress(host, port));
        return socket;
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) throws IOException {
        return createSocket(host, port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) throws IOException {
        return createSocket(host, port);
    }
}
