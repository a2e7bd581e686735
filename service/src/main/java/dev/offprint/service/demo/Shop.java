package dev.offprint.service.demo;

import dev.offprint.core.Lifetime;
import dev.offprint.jdbc.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/** The demonstration's database, and its customers. */
final class Shop {
    static final List<String> TABLES = List.of("customer", "product", "purchase", "purchase_line");

    private static final int CUSTOMERS = 5000;
    private static final int PRODUCTS = 200;

    private static final String SCHEMA = """
            create type purchase_state as enum ('placed', 'shipped');
            create table customer (id int primary key, name text not null, email text not null unique, joined date not null);
            create table product (id int primary key, name text not null, price numeric(8, 2) not null, stock int not null, tags text[]);
            create table purchase (id bigint generated always as identity primary key, customer int not null references customer,
              state purchase_state not null default 'placed', placed timestamptz not null default now());
            create table purchase_line (purchase bigint references purchase on delete cascade, product int references product,
              quantity int not null, primary key (purchase, product));
            create index on purchase (customer);
            insert into customer select n, 'Customer ' || n, 'customer' || n || '@example.com', date '2020-01-01' + n %% 2000
              from generate_series(1, %1$d) n;
            insert into product select n, (array['Pen', 'Ink', 'Paper', 'Type', 'Press'])[1 + n %% 5] || ' no. ' || n, 1 + n * 0.35, 10000,
              array['print', 'shelf ' || n %% 7] from generate_series(1, %2$d) n;
            insert into purchase (customer, state) select 1 + n %% %1$d, 'shipped' from generate_series(1, 20000) n;
            insert into purchase_line select id, 1 + id %% %2$d, 1 + id %% 3 from purchase;
            analyze""".formatted(CUSTOMERS, PRODUCTS);

    private static final String PURCHASE = """
            with placed as (insert into purchase (customer) values (?) returning id),
              line as (insert into purchase_line select id, ?, ? from placed returning product, quantity),
              taken as (update product set stock = stock - quantity from line where id = line.product)
            select id from placed""";

    private Shop() {}

    static void create(Sql sql) {
        sql.execute(SCHEMA);
    }

    /** Places, ships and cancels purchases until the lifetime ends. */
    static void trade(Sql sql, Lifetime open) {
        Random random = new Random(1);
        while (open.sleep(Duration.ofMillis(2))) {
            long id = sql.number(
                    PURCHASE, 1 + random.nextInt(CUSTOMERS), 1 + random.nextInt(PRODUCTS), 1 + random.nextInt(3));
            if (id % 10 == 0) {
                sql.update("delete from purchase where id = ?", id - 7);
            } else {
                sql.update("update purchase set state = 'shipped' where id = ?", id - 3);
            }
        }
    }

    /** A table's count of rows, and a digest of all their values. */
    static String digest(Sql sql, String table) {
        return sql.string(
                "select format('%s rows, md5 %s', count(*), md5(string_agg(t::text, ',' order by t::text))) from "
                        + table + " t");
    }
}
