package dev.offprint.mysql.subscriber;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Share;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.write.Agenda;
import dev.offprint.jdbc.write.SqlSession;
import dev.offprint.mysql.connect.Sessions;
import java.util.List;

/** The triggers with which a table refuses its own users' writes to replicated rows. */
final class Guards {
    private static final List<String> EVENTS = List.of("insert", "update", "delete");

    private final MysqlSession session;
    private final Agenda agenda;
    private final Lifetime lifetime;
    private boolean allowed;

    Guards(MysqlSession session, Agenda agenda, Lifetime lifetime) {
        this.session = session;
        this.agenda = agenda;
        this.lifetime = lifetime;
    }

    void add(Copy copy, Share share) {
        String old = new MysqlFilterSql("old.").of(share);
        String now = new MysqlFilterSql("new.").of(share);
        List<String> conditions = List.of(now, "(" + old + " or " + now + ")", old);
        refuseUnlessAllowed();
        for (int i = 0; i < EVENTS.size(); i++) {
            agenda.add(
                    Agenda.Step.repeatable(
                            "create trigger if not exists %s after %s on %s for each row if %s is null and %s then signal sqlstate '45000' set message_text = %s; end if"
                                    .formatted(
                                            name(copy, EVENTS.get(i)),
                                            EVENTS.get(i),
                                            session.qualified(copy.destination()),
                                            MysqlSession.APPLYING,
                                            conditions.get(i),
                                            "'these rows are replicated by Offprint, and protected; change them on their publisher'")));
        }
    }

    /** Tried on a table of no use, since the real ones are made only after the commit. */
    private void refuseUnlessAllowed() {
        if (!allowed) {
            String table = SqlSession.PREFIX + "trial";
            try (Sql sql = Sessions.open(session.server(), lifetime)) {
                sql.execute("create table if not exists " + table + " (id int primary key)");
                try {
                    sql.execute("create trigger if not exists " + table + " after insert on " + table
                            + " for each row do 0");
                } finally {
                    sql.execute("drop table if exists " + table);
                }
            } catch (ReplicationException e) {
                throw e.during("`protect` needs triggers");
            }
            allowed = true;
        }
    }

    void remove(Copy copy) {
        if (copy.guarded()) {
            EVENTS.forEach(event -> agenda.add(Agenda.Step.repeatable("drop trigger if exists " + name(copy, event))));
        }
    }

    private static String name(Copy copy, String event) {
        return "offprint_protect_" + copy.id() + "_" + event;
    }
}
