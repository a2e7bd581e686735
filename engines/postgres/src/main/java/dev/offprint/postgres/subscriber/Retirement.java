package dev.offprint.postgres.subscriber;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Ledger;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Type;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.TypeCatalog;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Makes way for a type that no statement can bring to the publisher's form while rows hold it, such as an enum with a
 * renamed label. The old one gets another name, and serves the live tables until they are filled again.
 */
record Retirement(Site site, Ledger ledger) {
    private static final String PREFIX = "offprint_old_";

    /** The tables that hold a type or one built from it, and a row of NULLs for anything else that depends on them. */
    private static final String USERS = """
            with recursive dependency as (
              select refobjid as used, classid, objsubid, relkind, relnamespace, relname,
                coalesce(t.oid, case relkind when 'c' then reltype end) as built
              from pg_depend left join pg_class c on classid = 'pg_class'::regclass and c.oid = objid
                left join pg_type t on classid = 'pg_type'::regclass and t.oid = objid and typtype <> 'r'
              where refclassid = 'pg_type'::regclass),
            family (oid) as (select ?::int8::oid union select built from family join dependency on used = family.oid where built is not null)
            select coalesce(nspname, ''), coalesce(relname, '') from family join dependency on used = family.oid
              left join pg_namespace n on n.oid = relnamespace
            where built is null and relkind is distinct from 'v'""";

    private static final String SWEEP = """
            do $$ declare old regtype; begin
              for old in select oid from pg_type where starts_with(typname, '%s') order by oid desc loop
                begin
                  execute 'drop type ' || old;
                exception when dependent_objects_still_exist or insufficient_privilege then null;
                end;
              end loop;
            end $$""".formatted(PREFIX);

    static Retirement at(Site site) {
        return new Retirement(site, new PostgresLedger(site));
    }

    /** The statement, if the type of this name differs and only tables that Offprint made for this agent have it. */
    Optional<String> of(Type wanted, AgentId agent) {
        if (!(wanted instanceof Type.Enumeration
                || wanted instanceof Type.Composite
                || wanted instanceof Type.Domain)) {
            return Optional.empty();
        }
        return site.type(wanted.name())
                .filter(oid -> !matches(wanted, new TypeCatalog(site.sql()).type(oid, -1)) && isOurs(oid, agent))
                .map(oid -> "alter type " + site.qualified(wanted.name()) + " rename to " + PREFIX + oid);
    }

    private boolean isOurs(long type, AgentId agent) {
        Set<Name> ours = ledger.copies().stream()
                .filter(copy -> copy.agent().equals(agent) && (copy.isAside() || (copy.created() && !copy.shared())))
                .map(copy -> copy.isAside() ? Site.staging(copy) : copy.destination())
                .collect(toSet());
        List<Name> users = site.sql().list(USERS, row -> new Name(row.getString(1), row.getString(2)), type);
        return !users.isEmpty() && ours.containsAll(users);
    }

    /** An enum that merely lacks labels, or has got more since, will do. */
    private static boolean matches(Type wanted, Type found) {
        if (wanted instanceof Type.Scalar one && found instanceof Type.Scalar other) {
            return one.declaration().equals(other.declaration());
        } else if (found.name().name().startsWith(PREFIX) || wanted.getClass() != found.getClass()) {
            return false;
        } else if (wanted instanceof Type.Enumeration one && found instanceof Type.Enumeration other) {
            return isWithin(one.labels(), other.labels()) || isWithin(other.labels(), one.labels());
        }
        return fieldNames(wanted).equals(fieldNames(found))
                && IntStream.range(0, wanted.parts().size())
                        .allMatch(i ->
                                matches(wanted.parts().get(i), found.parts().get(i)));
    }

    private static boolean isWithin(List<String> some, List<String> all) {
        return all.stream().filter(some::contains).toList().equals(some);
    }

    private static List<String> fieldNames(Type type) {
        return type instanceof Type.Composite composite
                ? composite.fields().stream().map(Field::name).toList()
                : List.of();
    }

    static boolean isRetired(Type type) {
        return type.name().name().startsWith(PREFIX);
    }

    /** Drops the retired types that nothing holds any more. */
    static void sweep(Sql sql) {
        if (sql.exists("select from pg_type where starts_with(typname, ?)", PREFIX)) {
            sql.execute(SWEEP);
        }
    }
}
