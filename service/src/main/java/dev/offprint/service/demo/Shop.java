package dev.offprint.service.demo;

import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.Tokens;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;

/** The demonstration's database, and its customers. Its SQL means the same to PostgreSQL and to SQLite. */
final class Shop {
    static final List<String> TABLES = List.of("customer", "product", "purchase", "purchase_line");

    private static final int CUSTOMERS = 5000;
    private static final int PRODUCTS = 200;
    private static final int PURCHASES = 20_000;
    private static final String SCHEMA = """
            create table customer (id integer primary key, name text not null, email text not null unique);
            create table product (id integer primary key, name text not null, price numeric(8, 2) not null, stock integer not null);
            create table purchase (
              id integer primary key, customer integer not null references customer, state text not null, placed timestamp not null default current_timestamp);
            create table purchase_line (
              purchase integer not null references purchase, product integer not null references product, quantity integer not null, primary key (purchase, product));
            create index purchase_by_customer on purchase (customer);
            create temporary table counted as
              with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < %3$d) select n from numbers;
            insert into customer select n, 'Customer ' || n, 'customer' || n || '@example.com' from counted where n <= %1$d;
            insert into product
              select n, case n %% 3 when 0 then 'Pen' when 1 then 'Ink' else 'Paper' end || ' no. ' || n, 1 + n * 0.25, 10000 from counted where n <= %2$d;
            insert into purchase (id, customer, state) select n, 1 + n %% %1$d, 'shipped' from counted;
            insert into purchase_line select id, 1 + id %% %2$d, 1 + id %% 3 from purchase;
            analyze""".formatted(CUSTOMERS, PRODUCTS, PURCHASES);

    private Shop() {}

    static void create(Sql sql) {
        Tokens.statements(SCHEMA).forEach(sql::execute);
    }

    /** Places, ships and cancels purchases until the lifetime ends. */
    static void trade(Sql sql, Lifetime open) {
        Random random = new Random(1);
        for (int id = PURCHASES + 1; open.sleep(Duration.ofMillis(2)); id++) {
            int product = 1 + random.nextInt(PRODUCTS);
            int quantity = 1 + random.nextInt(3);
            sql.execute("begin");
            sql.update(
                    "insert into purchase (id, customer, state) values (?, ?, 'placed')",
                    id,
                    1 + random.nextInt(CUSTOMERS));
            sql.update("insert into purchase_line values (?, ?, ?)", id, product, quantity);
            sql.update("update product set stock = stock - ? where id = ?", quantity, product);
            if (id % 10 == 0) {
                sql.update("delete from purchase_line where purchase = ?", id - 7);
                sql.update("delete from purchase where id = ?", id - 7);
            } else {
                sql.update("update purchase set state = 'shipped' where id = ?", id - 3);
            }
            sql.execute("commit");
        }
    }

    /** A table's count of rows, and a digest of all their values. */
    static String digest(Sql sql, String table) {
        List<String> rows = sql.list("select * from " + table + " order by 1, 2", row -> {
            StringJoiner values = new StringJoiner("|");
            for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                values.add(row.getString(i));
            }
            return values.toString();
        });
        return rows.size() + " rows, digest " + Ids.of(rows.toArray(String[]::new));
    }
}
