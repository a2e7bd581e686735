package dev.offprint.jdbc.write;

import dev.offprint.core.model.Name;
import dev.offprint.jdbc.JdbcLedger;
import dev.offprint.jdbc.Sql;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The ledger as tables whose names start with {@code offprint_}. */
public class SqlLedger extends JdbcLedger {
    private static final Name LAST = Name.of(SqlSession.PREFIX + "copy");

    private final SqlSession session;
    private final Agenda agenda;
    private final Map<String, String> helpers = new LinkedHashMap<>();
    private final Map<String, String> definitions;
    private boolean installed;

    public SqlLedger(SqlSession session, Agenda agenda, IntFunction<String> shortText, String longText, String bigint) {
        super(SqlSession.PREFIX);
        this.session = session;
        this.agenda = agenda;
        definitions = definitions(shortText, longText, bigint);
        if (agenda.isDeferred()) {
            withHelper(Agenda.TABLE.name(), "step " + bigint + " not null primary key, body " + longText + " not null");
            withHelper(
                    Errands.TABLE.name(),
                    "id " + shortText.apply(32) + " not null primary key, body " + longText + " not null");
        }
    }

    /** Of a ledger that is installed already. */
    SqlLedger(SqlSession session, Agenda agenda) {
        this(session, agenda, length -> "", "", "");
    }

    /** Has one more table come and go with the ledger's. */
    public final SqlLedger withHelper(String table, String columns) {
        helpers.put(table, "create table " + table + " (" + columns + ")");
        return this;
    }

    /** The statement as the engine wants it. */
    protected String adapted(String create) {
        return create;
    }

    @Override
    public final boolean isInstalled() {
        installed = installed || session.exists(LAST);
        return installed;
    }

    /** It may have been removed since this session last saw it. */
    final void forget() {
        installed = false;
    }

    @Override
    protected final Sql reading() {
        return session.sql();
    }

    @Override
    protected final Sql writing() {
        return session.write();
    }

    @Override
    public final void install() {
        session.lock();
        tables().filter(table -> !has(table.getKey()))
                .forEach(table -> session.write().execute(adapted(table.getValue())));
        agenda.commit();
    }

    @Override
    public final void uninstallIfUnused() {
        if (tables().anyMatch(table -> has(table.getKey()))) {
            session.lock();
            if (dropTablesIfUnused()) {
                helpers.keySet().forEach(this::drop);
            }
        }
        forget();
        agenda.commit();
    }

    @Override
    protected final boolean has(String table) {
        return session.exists(Name.of(table));
    }

    /** Each with its definition, in the order in which they are created. */
    private Stream<Map.Entry<String, String>> tables() {
        return Stream.concat(helpers.entrySet().stream(), definitions.entrySet().stream());
    }
}
