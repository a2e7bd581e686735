package dev.offprint.service.config;

import static java.util.Objects.requireNonNullElse;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads where the process listens, and where its messages go. */
final class HostEntries {
    private static final Settings.Address USUAL = new Settings.Address("127.0.0.1", 8477);
    private static final Settings.Address LOCAL_SYSLOG = new Settings.Address("127.0.0.1", 514);
    private static final Pattern ADDRESS = Pattern.compile("(?:\\[([\\w:.%]+)]|([\\w.-]+)):(\\d{1,5})");

    private HostEntries() {}

    static Settings.Listen listen(Entry.Keys root, Path folder) {
        Optional<Entry> listen = root.optional("listen");
        Optional<Entry> tls = root.optional("tls");
        Settings.Address address = listen.isEmpty() ? USUAL : listen.get().isOff() ? null : address(listen.get());
        if (address != null && tls.isEmpty() && !isLoopback(address.host())) {
            throw listen.orElseThrow()
                    .error(
                            "`listen` reaches beyond this machine, so logins and rows would cross the network in the clear. Give `tls` a `certificate` and a `key`; or say `tls: off` if a proxy or a tunnel encrypts for it");
        }
        return new Settings.Listen(
                address,
                listen.isPresent(),
                tls.filter(given -> !given.isOff())
                        .map(given -> given.keys("certificate", "key"))
                        .map(keys -> new Settings.Tls(
                                folder.resolve(keys.required("certificate").text()),
                                folder.resolve(keys.required("key").text())))
                        .orElse(null));
    }

    /** Asks no name server, whose answer could change. */
    static boolean isLoopback(String host) {
        try {
            return host.equalsIgnoreCase("localhost")
                    || (host.matches("(\\d{1,3}\\.){3}\\d{1,3}|[\\w:.%]*:[\\w:.%]*")
                            && InetAddress.getByName(host).isLoopbackAddress());
        } catch (UnknownHostException e) {
            return false;
        }
    }

    static Settings.Logs logs(Entry.Keys root) {
        Entry.Keys keys = root.section("log", "format", "syslog");
        return new Settings.Logs(
                keys.optional("format")
                        .map(format -> format.oneOf(List.of("text", "json")).equals("json"))
                        .orElse(false),
                keys.optional("syslog")
                        .flatMap(given -> given.text().contains(":")
                                ? Optional.of(address(given))
                                : Optional.of(LOCAL_SYSLOG).filter(local -> given.flag()))
                        .orElse(null));
    }

    private static Settings.Address address(Entry entry) {
        Matcher address = ADDRESS.matcher(entry.text().strip());
        if (!address.matches() || Integer.parseInt(address.group(3)) > Settings.Address.LAST_PORT) {
            throw entry.error("`" + entry.path() + "` must be a host and a port, as in 127.0.0.1:8477; or off");
        }
        return new Settings.Address(
                requireNonNullElse(address.group(1), address.group(2)), Integer.parseInt(address.group(3)));
    }
}
