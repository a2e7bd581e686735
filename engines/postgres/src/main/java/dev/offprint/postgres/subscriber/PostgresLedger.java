package dev.offprint.postgres.subscriber;

import dev.offprint.jdbc.JdbcLedger;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.OwnSchema;
import dev.offprint.postgres.connect.Quoting;
import java.util.stream.Stream;

/** The ledger in the schema {@code offprint}. */
final class PostgresLedger extends JdbcLedger {
    /** Lets a statement check its own row count, so that a commit can follow it in the same round trip. */
    private static final String FAIL = """
            create or replace function offprint.fail(code text, words text) returns void language plpgsql
            as $$ begin raise exception using errcode = code, message = words; end $$""";

    private final Sql sql;
    private final Pipeline pipeline;

    PostgresLedger(Site site) {
        super("offprint.");
        sql = site.sql();
        pipeline = site.pipeline();
    }

    @Override
    protected boolean isInstalled() {
        return OwnSchema.has(sql, "copy");
    }

    @Override
    protected Sql reading() {
        return sql;
    }

    @Override
    protected Sql writing() {
        return sql;
    }

    @Override
    protected void write(String statement, Object... values) {
        pipeline.add(
                new Command(
                        statement.replace("?", Command.PARAMETER),
                        Stream.of(values)
                                .mapToLong(value -> value instanceof Number ? Command.BIGINT : Command.TEXT)
                                .toArray()),
                Stream.of(values)
                        .map(value -> value instanceof Number number
                                ? Command.Value.of(number.longValue())
                                : Command.Value.of(value.toString()))
                        .toList(),
                Pipeline.UNCOUNTED);
    }

    @Override
    public void install() {
        Site.lockDefinitions(sql);
        if (!isInstalled()) {
            if (!sql.exists("select from pg_namespace where nspname = 'offprint'")) {
                sql.execute("create schema offprint");
            }
            sql.execute(OwnSchema.REQUIRE_TRUST);
            createTables();
            sql.execute(FAIL);
            sql.execute(Protection.FUNCTION);
        }
        sql.commit();
    }

    @Override
    public void uninstallIfUnused() {
        Site.lockDefinitions(sql);
        if (!isInstalled()) {
            OwnSchema.warnIfLeft(sql);
        } else if (dropTablesIfUnused()) {
            sql.execute("drop function offprint.fail, offprint.refuse");
            sql.execute(Quoting.DROP_OWN_SCHEMA);
        }
        sql.commit();
    }
}
