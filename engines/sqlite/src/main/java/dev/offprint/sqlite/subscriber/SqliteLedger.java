package dev.offprint.sqlite.subscriber;

import dev.offprint.jdbc.JdbcLedger;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;

/** The ledger as tables whose names start with {@code offprint_}. */
final class SqliteLedger extends JdbcLedger {
    private final SqliteSession session;

    SqliteLedger(SqliteSession session) {
        super("offprint_");
        this.session = session;
    }

    @Override
    protected Sql reading() {
        return session.sql();
    }

    @Override
    protected Sql writing() {
        return session.write();
    }

    @Override
    protected boolean isInstalled() {
        return SqliteFile.hasTable(reading(), "offprint_copy");
    }

    @Override
    public void install() {
        createTables();
        session.commit();
    }

    @Override
    public void uninstallIfUnused() {
        if (isInstalled()) {
            if (dropTablesIfUnused()) {
                writing().execute("drop table if exists " + Protection.FLAG);
            }
            session.commit();
        }
    }
}
