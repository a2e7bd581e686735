package dev.offprint.testing.faults;

import com.sun.management.UnixOperatingSystemMXBean;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import dev.offprint.testing.Proxy;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.MBeanServerConnection;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Measures a distributor's process from outside. */
final class Gauges implements AutoCloseable {
    /** Each with how far a later level may be above an earlier one and still be flat, beside a tenth of that. */
    enum Gauge {
        HEAP_KB(2048),
        RESIDENT_KB(0),
        THREADS(2),
        OPEN_FILES(2),
        CONNECTIONS(1),
        STORE_KB(1024);

        final long slack;

        Gauge(long slack) {
            this.slack = slack;
        }

        /** The median. The store swings with the last minute's work, so for it the least, which is what cleanup leaves. */
        long level(List<Long> samples) {
            return samples.stream().sorted().toList().get(this == STORE_KB ? 0 : samples.size() / 2);
        }
    }

    private final long pid;
    private final Path store;
    private final List<Proxy> links;
    private final JMXConnector connector;

    @SuppressWarnings("BanJNDI") // The address is that of a process of our own, on this machine.
    Gauges(long pid, Path store, List<Proxy> links) throws IOException, AttachNotSupportedException {
        this.pid = pid;
        this.store = store;
        this.links = links;
        VirtualMachine machine = VirtualMachine.attach(Long.toString(pid));
        connector = JMXConnectorFactory.connect(new JMXServiceURL(machine.startLocalManagementAgent()));
        machine.detach();
    }

    /** The heap is what a full collection leaves. */
    Map<Gauge, Long> read() throws IOException {
        MBeanServerConnection beans = connector.getMBeanServerConnection();
        MemoryMXBean memory = ManagementFactory.getPlatformMXBean(beans, MemoryMXBean.class);
        memory.gc();
        return new EnumMap<>(Map.of(
                Gauge.HEAP_KB,
                memory.getHeapMemoryUsage().getUsed() >> 10,
                Gauge.RESIDENT_KB,
                Long.parseLong(Files.readString(Path.of("/proc/" + pid + "/status"))
                        .replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1")),
                Gauge.THREADS,
                (long) ManagementFactory.getPlatformMXBean(beans, ThreadMXBean.class)
                        .getThreadCount(),
                Gauge.OPEN_FILES,
                ManagementFactory.newPlatformMXBeanProxy(
                                beans, ManagementFactory.OPERATING_SYSTEM_MXBEAN_NAME, UnixOperatingSystemMXBean.class)
                        .getOpenFileDescriptorCount(),
                Gauge.CONNECTIONS,
                links.stream().mapToLong(Proxy::open).sum(),
                Gauge.STORE_KB,
                Stream.of(store.toFile().listFiles()).mapToLong(File::length).sum() >> 10));
    }

    @Override
    public void close() throws IOException {
        connector.close();
    }
}
