package dev.offprint.bench;

import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Sql;
import dev.offprint.mysql.local.LocalMysql;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** MariaDB to MariaDB on the TPC-B backlog: its own replica as it comes, the same with parallel apply, and Offprint. */
final class MariaDbRace implements AutoCloseable {
    static final List<String> CONTENDERS = List.of("replica", "parallel replica", "offprint");

    /** Durability stays on. Nothing in the background may favour whoever goes first. */
    static final List<String> SETTINGS =
            List.of("--innodb-buffer-pool-size=1G", "--innodb-log-file-size=1G", "--innodb-flush-log-at-trx-commit=1");

    private static final int PARALLEL_THREADS = 4;
    private static final String DATABASE = "published";
    private static final String SCHEMA = """
            create table branch (id int primary key, balance int, filler char(88));
            create table teller (id int primary key, branch int, balance int, filler char(84));
            create table account (id int primary key, branch int, balance int, filler char(84));
            create table payment (id bigint primary key, teller int, branch int, account int, amount int, made datetime(6));
            insert into branch select seq, 0, null from seq_0_to_9;
            insert into teller select seq, seq div 10, 0, null from seq_0_to_99;
            insert into account select seq, seq div 100000, 0, '' from seq_0_to_999999""";
    private static final String BACKLOG = """
            begin not atomic
              declare who, desk, amount int;
              for i in 1..%d do
                set who = floor(rand() * 1000000), desk = floor(rand() * 100), amount = floor(rand() * 9999) - 4999;
                start transaction;
                update account set balance = balance + amount where id = who;
                update teller set balance = balance + amount where id = desk;
                update branch set balance = balance + amount where id = desk div 10;
                insert into payment values (i, desk, desk div 10, who, amount, sysdate(6));
                commit;
              end for;
            end""";

    private final LocalMysql publisher = server(
            1,
            "--log-bin=log",
            "--binlog-format=ROW",
            "--binlog-row-metadata=FULL",
            "--innodb-flush-log-at-trx-commit=0");
    private final List<LocalMysql> subscribers =
            List.of(server(2), server(3, "--slave-parallel-threads=" + PARALLEL_THREADS), server(4));

    private static LocalMysql server(int id, String... more) {
        return LocalMysql.create(Stream.of(SETTINGS.stream(), Stream.of("--server-id=" + id), Stream.of(more))
                .flatMap(each -> each)
                .toArray(String[]::new));
    }

    private static void run(LocalMysql server, String database, String script) {
        try (Sql sql = server.connect(database)) {
            sql.execute(script);
        }
    }

    /** How long each contender takes to drain the same backlog, alone. */
    List<Duration> run(int transactions, Path launcher) {
        run(publisher, "mysql", "create database " + DATABASE);
        run(publisher, DATABASE, SCHEMA);
        for (LocalMysql replica : subscribers.subList(0, 2)) {
            run(
                    replica,
                    "mysql",
                    "change master to master_host = '127.0.0.1', master_port = %d, master_user = 'admin', master_password = '%s', master_use_gtid = slave_pos"
                            .formatted(publisher.port(), publisher.password()));
            drain(replica);
        }
        LocalMysql ours = subscribers.get(2);
        run(ours, "mysql", "create database " + DATABASE);
        OffprintProcess offprint = new OffprintProcess(
                launcher,
                ours.data().resolveSibling("offprint"),
                publisher.url(DATABASE),
                Map.of(DATABASE, ours.url(DATABASE)),
                true);
        offprint.prepare();
        run(publisher, DATABASE, BACKLOG.formatted(transactions));
        List<Duration> times = List.of(drain(subscribers.get(0)), drain(subscribers.get(1)), offprint.drain());
        subscribers.forEach(subscriber -> {
            if (!checksums(subscriber).equals(checksums(publisher))) {
                throw ReplicationException.stop(
                        "a copy has " + checksums(subscriber) + ", and the publisher " + checksums(publisher));
            }
        });
        return times;
    }

    private Duration drain(LocalMysql replica) {
        try (Sql source = publisher.connect(DATABASE);
                Sql sql = replica.connect("mysql")) {
            String end = source.string("select @@gtid_binlog_pos");
            long start = System.nanoTime();
            sql.execute("start slave");
            if (sql.number("select master_gtid_wait(?, 900)", end) != 0) {
                throw ReplicationException.stop("a replica didn't finish in 15 minutes");
            }
            Duration time = Duration.ofNanos(System.nanoTime() - start);
            sql.execute("stop slave");
            return time;
        }
    }

    private static List<String> checksums(LocalMysql server) {
        try (Sql sql = server.connect(DATABASE)) {
            return Stream.of("branch", "teller", "account", "payment")
                    .map(table -> sql.string("select concat(count(*), ' ', sum(crc32(json_array(%s)))) from %s"
                            .formatted(String.join(", ", sql.strings("show columns from " + table)), table)))
                    .toList();
        }
    }

    @Override
    public void close() {
        publisher.close();
        subscribers.forEach(LocalMysql::close);
    }
}
