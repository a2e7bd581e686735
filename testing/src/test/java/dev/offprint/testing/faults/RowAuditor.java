package dev.offprint.testing.faults;

import dev.offprint.jdbc.Sql;
import dev.offprint.testing.Bank;
import dev.offprint.testing.Db;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks that the bank balances, and that the ballast's first, middle and last rows are in the beacon's era. */
final class RowAuditor extends Auditor {
    private final Db db;
    private final String eras;
    private @Nullable Sql session;

    RowAuditor(Books books, Db db) {
        this.db = db;
        eras = db.translate(
                "select (select count(*) from ballast where id in (0, %d, %d) and ballast.era = beacon.era) from beacon"
                        .formatted(books.rows() / 2, books.rows() - 1));
    }

    @Override
    Books.Stand look() {
        Sql sql = session == null ? db.connect() : session;
        session = sql;
        // First, so that the checks are of a state that has the mark.
        Books.Stand stand = Books.Stand.of(db, sql);
        String state = Bank.state(db, sql);
        require(
                Bank.balances(state),
                () -> "total|uncounted transfers|transfers are " + state + ", and then " + Bank.state(db, sql));
        List<String> agreeing = Db.rows(sql, eras);
        require(
                agreeing.equals(List.of("3")),
                () -> agreeing + " of 3 rows of the huge transaction; then era|rows are "
                        + Db.rows(sql, db.translate("select era, count(*) from ballast GROUP by era")));
        if (!db.has(Db.Ability.IS_SHARED)) {
            release();
        }
        return stand;
    }

    @Override
    List<String> rows(String table) {
        return Books.rows(db, table);
    }

    @Override
    void release() {
        Optional.ofNullable(session).ifPresent(Sql::close);
        session = null;
    }
}
