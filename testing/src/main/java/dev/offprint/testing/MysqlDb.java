package dev.offprint.testing;

import dev.offprint.jdbc.Sql;
import dev.offprint.mysql.local.LocalMysql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A database on a throwaway server: MariaDB, or the MySQL in {@code MYSQL_BIN}. */
public final class MysqlDb extends Db {
    private static final AtomicInteger COUNT = new AtomicInteger();
    private static final Map<String, LocalMysql> SHARED = new ConcurrentHashMap<>();

    private final LocalMysql server;
    private final String name;
    private boolean standard;

    public MysqlDb(LocalMysql server) {
        this(server, "test" + COUNT.incrementAndGet());
        administer("create database " + name + " character set utf8mb4 collate "
                + (isMariaDb() ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin"));
    }

    /** One that is there already, as on a replica. */
    public MysqlDb(LocalMysql server, String name) {
        this.server = server;
        this.name = name;
    }

    public static boolean isMariaDb() {
        return LocalMysql.isMariaDb();
    }

    /** A server for a test that stops it or changes its settings. Killing a process loses nothing that the system was given. */
    public static LocalMysql ownServer(String... settings) {
        Stream<String> own = isMariaDb()
                ? Stream.of("--innodb-log-file-size=32M", "--innodb-flush-method=nosync", "--log-slave-updates")
                : Stream.of(
                        "--gtid-mode=ON",
                        "--enforce-gtid-consistency=ON",
                        "--performance-schema=OFF",
                        "--innodb-use-native-aio=OFF",
                        "--sync-binlog=0");
        return LocalMysql.create(Stream.of(
                        Stream.of(
                                "--log-bin=log",
                                "--server-id=" + COUNT.incrementAndGet(),
                                "--binlog-format=ROW",
                                "--binlog-row-metadata=FULL",
                                "--innodb-flush-log-at-trx-commit=2",
                                "--innodb-doublewrite=0",
                                "--max-allowed-packet=256M",
                                "--default-time-zone=+02:00"),
                        own,
                        Stream.of(settings))
                .flatMap(each -> each)
                .toArray(String[]::new));
    }

    public static MysqlDb publisher() {
        return new MysqlDb(SHARED.computeIfAbsent("publisher", role -> ownServer()));
    }

    public static MysqlDb subscriber() {
        return new MysqlDb(SHARED.computeIfAbsent("subscriber", role -> ownServer("--local-infile=ON")));
    }

    /** From now on its sessions read SQL as the standard has it, which is what the conformance suite speaks. */
    public MysqlDb standard() {
        standard = true;
        return this;
    }

    public LocalMysql server() {
        return server;
    }

    public String name() {
        return name;
    }

    @Override
    public boolean has(Ability ability) {
        return ability != Ability.RELEASES_LOG;
    }

    @Override
    public String translate(String sql) {
        return !standard
                ? sql
                : sql.replace("text primary key", "varchar(100) primary key")
                        .replaceAll("create index (\\w+) on t \\(note\\)", "create index $1 on t (note(20))")
                        .replaceAll(
                                "(insert into \\w+ select [^;]*?) where not exists", "$1 from dual where not exists")
                        .replaceAll(
                                "exists \\(select 1 from (\\w+) where",
                                "exists (select 1 from (select distinct * from $1) seen where");
    }

    @Override
    public String url() {
        return server.url(name);
    }

    @Override
    public Sql connect() {
        Sql sql = server.connect(name);
        sql.execute("set lock_wait_timeout = 60"
                + (standard ? ", sql_mode = 'STRICT_ALL_TABLES,ANSI_QUOTES,NO_BACKSLASH_ESCAPES'" : ""));
        return sql;
    }

    @Override
    public void watch(String table) {
        run("create trigger watch_" + table + " after update on " + table + " for each row do 0");
    }

    @Override
    public void beginSnapshot(Sql session) {
        session.execute("start transaction with consistent snapshot");
    }

    @Override
    public void runWithClient(Path folder) throws IOException, InterruptedException {
        shell(
                folder,
                "cat *.sql | mariadb --no-defaults -h 127.0.0.1 -P %d -u admin -p%s %s"
                        .formatted(server.port(), server.password(), name));
    }

    @Override
    public boolean hasTable(String table) {
        return rows("show tables").contains(table);
    }

    @Override
    public List<String> offprintObjects() {
        return rows("""
                select table_name from information_schema.tables where table_schema = database() and table_name like 'offprint%'
                union all select trigger_name from information_schema.triggers where trigger_schema = database() and trigger_name like 'offprint%'""");
    }

    @Override
    public Runnable backup() {
        return backupRows("offprint_position", "t");
    }

    private void administer(String statement) {
        try (Sql sql = server.connect("mysql")) {
            sql.execute(statement);
        }
    }

    @Override
    public void close() {
        if (server.isRunning()) {
            administer("set foreign_key_checks = 0, lock_wait_timeout = 60; drop database if exists " + name);
        }
    }
}
