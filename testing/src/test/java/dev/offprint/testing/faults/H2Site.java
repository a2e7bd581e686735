package dev.offprint.testing.faults;

import dev.offprint.core.Folders;
import dev.offprint.core.Ids;
import dev.offprint.testing.Folder;
import dev.offprint.testing.JdbcDb;
import dev.offprint.testing.Rig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/**
 * An H2 server in a process of its own. After a kill, H2 2.5 may lack a commit or have half of one, whoever wrote it. So its
 * link is cut and its database closed before it is killed or copied.
 */
final class H2Site extends ServerSite<JdbcDb> {
    private final Path home = Folder.create("offprint-h2-");
    private final Path data = home.resolve("data");
    private final int port;
    private Process process;

    H2Site() {
        this(Sites.freePort(), ";USER=sa;PASSWORD=" + Ids.random() + Ids.random());
    }

    /** A driver that Offprint doesn't know needs a time-out of its own. */
    private H2Site(int port, String login) {
        super(
                JdbcDb.at("jdbc:h2:tcp://127.0.0.1:" + port + "/copy;LOCK_TIMEOUT=5000;DB_CLOSE_DELAY=-1" + login),
                port,
                ";NETWORK_TIMEOUT=3000");
        this.port = port;
        JdbcDb.at("jdbc:h2:" + data.resolve("copy") + login).run("SHUTDOWN");
        process = start();
    }

    private Process start() {
        try {
            Process started = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-XX:+UseSerialGC",
                            "-XX:TieredStopAtLevel=1",
                            "-Xmx256m",
                            "-Dh2.bindAddress=127.0.0.1",
                            "-cp",
                            org.h2.Driver.class
                                    .getProtectionDomain()
                                    .getCodeSource()
                                    .getLocation()
                                    .getPath(),
                            "org.h2.tools.Server",
                            "-tcp",
                            "-tcpPort",
                            Integer.toString(port),
                            "-baseDir",
                            data.toString())
                    .redirectErrorStream(true)
                    .redirectOutput(home.resolve("log").toFile())
                    .start();
            Rig.eventually(() -> db.connect().close());
            return started;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public ProcessHandle process() {
        return process.toHandle();
    }

    @Override
    public void killAndRestart() {
        restartWith(() -> {});
    }

    private void restartWith(Runnable whileDown) {
        whileClosed(() -> {
            kill();
            whileDown.run();
            process = start();
        });
    }

    private void whileClosed(Runnable work) {
        link.setDown(true);
        Rig.eventually(() -> db.run("SHUTDOWN"));
        work.run();
        link.setDown(false);
    }

    private void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public Runnable backup() {
        Path image = data.resolveSibling("backup");
        whileClosed(() -> Shell.image(process(), data, "backup"));
        return () -> restartWith(() -> Shell.replace(data, image));
    }

    @Override
    public void close() {
        link.close();
        kill();
        Folders.delete(home);
    }
}
