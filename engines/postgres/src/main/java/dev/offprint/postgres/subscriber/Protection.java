package dev.offprint.postgres.subscriber;

import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Share;
import java.util.List;

/** The triggers with which a table refuses its own users' writes to replicated rows. */
record Protection(Site site) {
    /** Set in Offprint's sessions. It guards against accidents: anyone may set it. */
    static final String APPLYING = "set offprint.applying = 'on'";

    static final String FUNCTION = """
            create or replace function offprint.refuse() returns trigger language plpgsql as $$ begin
              raise exception using errcode = 'insufficient_privilege',
                message = format('these rows of %s are replicated by Offprint, and protected', tg_relid::regclass),
                hint = 'Change them on their publisher.';
            end $$""";

    private static final List<String> EVENTS = List.of("insert", "update", "delete", "truncate");

    void add(Copy copy, Share share) {
        String old = new FilterSql(site.sql(), "old.").of(share);
        String now = new FilterSql(site.sql(), "new.").of(share);
        // After the change, so that it sees what other triggers have made of the row.
        List<String> conditions = List.of(now, "(" + old + " or " + now + ")", old, "true");
        for (int i = 0; i < EVENTS.size(); i++) {
            site.sql()
                    .execute(
                            "create or replace trigger %s after %s on %s for each %s when (current_setting('offprint.applying', true) is distinct from 'on' and %s) execute function offprint.refuse()"
                                    .formatted(
                                            name(copy, EVENTS.get(i)),
                                            EVENTS.get(i),
                                            site.qualified(copy.destination()),
                                            EVENTS.get(i).equals("truncate") ? "statement" : "row",
                                            conditions.get(i)));
        }
    }

    void remove(Copy copy) {
        if (copy.guarded()) {
            EVENTS.forEach(event -> site.sql()
                    .execute("drop trigger if exists " + name(copy, event) + " on "
                            + site.qualified(copy.destination())));
        }
    }

    private static String name(Copy copy, String event) {
        return "offprint_protect_" + copy.id() + "_" + event;
    }
}
