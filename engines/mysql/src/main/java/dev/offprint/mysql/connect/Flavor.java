package dev.offprint.mysql.connect;

import dev.offprint.jdbc.Sql;
import org.mariadb.jdbc.client.ServerVersion;

/**
 * Which of the two engines a server is.
 *
 * @param version as in 101102 for 10.11.2
 */
public record Flavor(boolean maria, int version) {
    public static Flavor of(Sql sql) {
        ServerVersion server =
                ((org.mariadb.jdbc.Connection) sql.connection()).getContext().getVersion();
        return new Flavor(
                server.isMariaDBServer(),
                (server.getMajorVersion() * 100 + server.getMinorVersion()) * 100 + server.getPatchVersion());
    }

    public boolean isAtLeast(int ofMariaDb, int ofMysql) {
        return version >= (maria ? ofMariaDb : ofMysql);
    }

    /** The statement that says where the log ends. */
    public String logStatus() {
        return maria || version < 80_200 ? "show master status" : "show binary log status";
    }

    /** The collation under which two texts are equal only if all their characters are, trailing blanks included. */
    public String exactCollation() {
        return maria ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin";
    }
}
