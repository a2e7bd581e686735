package dev.offprint.postgres.connect;

import java.io.IOException;
import java.net.Socket;
import java.sql.SQLException;
import java.util.Properties;
import org.postgresql.core.SocketFactoryFactory;
import org.postgresql.ssl.WrappedFactory;

/** Sets up TLS just as the driver would, and tells the {@link Link} which socket now lies on top of it. */
public final class SecureLinkFactory extends WrappedFactory {
    static final String OPTION = "sslfactory";

    /** The factory that the URL asked for, if any. */
    static final String CHOSEN = "offprint.sslfactory";

    public SecureLinkFactory(Properties options) throws SQLException {
        Properties original = new Properties();
        options.stringPropertyNames().forEach(name -> original.setProperty(name, options.getProperty(name)));
        original.compute(OPTION, (name, own) -> options.getProperty(CHOSEN));
        factory = SocketFactoryFactory.getSslSocketFactory(original);
    }

    @Override
    public Socket createSocket(Socket socket, String host, int port, boolean autoClose) throws IOException {
        Socket secure = super.createSocket(socket, host, port, autoClose);
        ((Link) socket).cover(secure);
        return secure;
    }
}
