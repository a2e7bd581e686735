package dev.offprint.postgres.subscriber;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.SnapshotSettings;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Reshaping;
import dev.offprint.core.engine.RowSink;
import dev.offprint.core.engine.Share;
import dev.offprint.core.engine.Slice;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Index;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.OwnSchema;
import dev.offprint.postgres.connect.Quoting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates and fills tables at a PostgreSQL subscriber. A staged table waits in the schema {@code offprint}. */
final class PostgresDestinations implements Destinations {
    private static final int MOST_SESSIONS = 4;

    private final Site site;
    private final Sql sql;
    private final Staging staging;
    private final TableBuilder builder;
    /** Asked for each table. A right that is taken away meanwhile shows when it is used. */
    private final Set<String> creatable = new HashSet<>();

    private boolean trusted;

    PostgresDestinations(Site site) {
        this.site = site;
        this.sql = site.sql();
        this.builder = new TableBuilder(site);
        this.staging = new Staging(site, builder);
    }

    @Override
    public Name nameFor(Name table) {
        return new Name(site.schema(table), table.name());
    }

    @Override
    public Name normalize(Name destination) {
        return destination;
    }

    @Override
    public State state(Name destination) {
        Optional<String> readable = site.relation(destination)
                .map(oid -> sql.string(
                        "select case when relkind not in ('r', 'p') or not has_table_privilege(oid, 'select') then '' when relkind = 'r' then 'from only' else 'from' end from pg_class where oid = ?::int8::oid",
                        oid));
        if (readable.isEmpty()) {
            return State.ABSENT;
        }
        // What can't be read is refused for that by the check that follows.
        return !readable.get().isEmpty()
                        && sql.exists("select " + readable.get() + " " + site.qualified(destination) + " limit 1")
                ? State.HOLDS_ROWS
                : State.EMPTY;
    }

    @Override
    public boolean holds(Name destination, Share share) {
        return sql.string("select exists (select from " + site.qualified(destination) + " where "
                        + new FilterSql(sql, "").of(share) + ")::text")
                .equals("true");
    }

    /** It comes before all else, since a ledger that isn't trusted reads as empty. */
    @Override
    public List<Finding> check(Subscription subscription) {
        List<String> problems = trusted ? List.of() : sql.strings(OwnSchema.PROBLEM);
        trusted = problems.isEmpty();
        return problems.stream()
                .map(problem -> Finding.problem("server \"" + site.server() + "\": " + problem, null))
                .toList();
    }

    @Override
    public List<Finding> check(Copy copy) {
        List<Finding> findings = new ArrayList<>();
        Table article = copy.table();
        String schema = copy.destination().schema();
        if (schema.equals(Quoting.OWN_SCHEMA)
                || Stream.of(schema, copy.destination().name())
                        .anyMatch(part -> part.getBytes(UTF_8).length > TableBuilder.LONGEST_NAME)) {
            findings.add(Finding.problem(
                    copy.destination()
                            + " can't be a table's name: a part has at most 63 bytes, and the schema offprint is reserved",
                    "change the article's `as`"));
        }
        Destination existing = copy.isAside() && copy.placement() == Copy.Placement.CREATE
                ? null
                : Destination.read(site, copy.destination()).orElse(null);
        if (existing != null && !existing.isTable()) {
            findings.add(Finding.problem(
                    "%s on server \"%s\" isn't a table".formatted(copy.destination(), site.server()),
                    "drop or rename it"));
        } else if (existing != null && !copy.placement().followsArticle()) {
            findings.addAll(existing.check(site, article));
        }
        needsCreateIn(Quoting.OWN_SCHEMA, findings);
        if (copy.placement().followsArticle()) {
            needsCreateIn(copy.destination().schema(), findings);
            TypeBuilder types = new TypeBuilder(site);
            Retirement retirement = Retirement.at(site);
            Table built = Imports.table(copy);
            findings.addAll(Imports.check(site, copy));
            built.columns().stream()
                    .filter(column -> column.override() == null)
                    .map(Column::type)
                    .distinct()
                    .forEach(type -> findings.addAll(types.check(
                            type, part -> retirement.of(part, copy.agent()).isPresent())));
            for (Column column : built.columns()) {
                Name collation = column.collation();
                if (collation != null && !builder.hasCollation(collation)) {
                    findings.add(Finding.warning(
                            "column %s of table %s gets the default collation, since server \"%s\" lacks %s"
                                    .formatted(column.name(), article.name(), site.server(), collation),
                            "create that collation there first"));
                }
            }
        }
        return findings;
    }

    @Override
    public Map<String, String> declarations(Copy copy) {
        return copy.awaitsTable()
                ? Imports.table(copy).columns().stream().collect(toMap(Column::name, builder::declaration))
                : Destination.read(site, copy.destination()).stream()
                        .flatMap(table -> table.attributes().values().stream())
                        .collect(toMap(Destination.Attribute::name, Destination.Attribute::declaration));
    }

    private void needsCreateIn(String schema, List<Finding> findings) {
        if (creatable.contains(schema)) {
            return;
        }
        boolean exists = site.hasSchema(schema);

        boolean allowed = exists
                ? sql.exists(
                        "select where has_schema_privilege(?::text, 'create') and has_schema_privilege(?::text, 'usage')",
                        schema,
                        schema)
                : sql.exists("select where has_database_privilege(current_database(), 'create')");
        if (allowed) {
            creatable.add(schema);
        } else {
            String role = site.role();
            findings.add(Finding.problem(
                    "role %s may not create tables in schema %s on server \"%s\""
                            .formatted(role, schema, site.server()),
                    exists
                            ? "GRANT USAGE, CREATE ON SCHEMA " + Sql.quote(schema) + " TO " + role + ";"
                            : "CREATE SCHEMA " + Sql.quote(schema) + " AUTHORIZATION " + role + ";"));
        }
    }

    @Override
    public int parallelism() {
        return MOST_SESSIONS;
    }

    @Override
    public void prepare(List<Copy> copies) {
        Site.lockDefinitions(sql);
        TypeBuilder types = new TypeBuilder(site);
        Retirement retirement = Retirement.at(site);
        copies.stream()
                .filter(copy -> copy.placement().followsArticle())
                .forEach(copy -> types.createFor(copy, retirement));
        sql.commit();
        // Now rather than with each index, where two sessions could race to create one.
        for (Name extension : copies.stream()
                .filter(copy -> copy.placement().followsArticle())
                .flatMap(copy -> copy.table().indexes().stream())
                .flatMap(index -> index.extensions().stream())
                .distinct()
                .toList()) {
            try {
                Site.lockDefinitions(sql);
                types.install(extension);
                sql.commit();
            } catch (ReplicationException e) {
                // The index that needs it reports the same failure, by name.
                sql.rollback();
            }
        }
    }

    @Override
    public void createStaging(Copy copy) {
        Table article = copy.table();
        if (copy.placement().followsArticle()) {
            // Born in its own schema, it gets the privileges that tables there get by default.
            String born = site.qualified(new Name(copy.destination().schema(), copy.stagingName()));
            builder.create(born, Imports.table(copy));
            sql.execute("alter table " + born + " set schema offprint");
        } else {
            sql.execute("create table " + site.current(copy) + " as select " + columns(article) + " from "
                    + site.qualified(copy.destination()) + " with no data");
        }
    }

    @Override
    public RowSink load(Copy copy, Encoding encoding, SnapshotSettings settings) {
        return settings.commitRows() == 0
                ? staging.loadAtOnce(copy, encoding, settings)
                : staging.load(copy, encoding, settings);
    }

    @Override
    public Optional<Teamwork> teamwork() {
        return Optional.of(staging);
    }

    @Override
    public void lock() {
        Site.lockDefinitions(sql);
    }

    @Override
    public void guard(Copy copy, Share share) {
        new Protection(site).add(copy, share);
    }

    @Override
    public void unguard(Copy copy) {
        new Protection(site).remove(copy);
    }

    @Override
    public void finishStaging(Copy copy) {
        staging.index(copy, Slice.WHOLE);
        staging.finish(copy);
    }

    private static String columns(Table article) {
        return Sql.quoteAll(article.fieldNames());
    }

    @Override
    public void reveal(Copy copy, @Nullable Cut previous) {
        if (copy.placement().createsTable()) {
            rename(copy);
            return;
        }
        Destination destination = site.describe(copy.in(Copy.State.LIVE));
        if (copy.placement() == Copy.Placement.RESHAPE) {
            builder.reshape(copy, requireNonNull(previous));
        }
        String columns = columns(copy.table());
        long staged = sql.number("select count(*) from " + site.current(copy));
        long taken = sql.number(
                "with taken as (insert into %1$s (%2$s) overriding system value select %2$s from %3$s returning 1) select count(*) from taken"
                        .formatted(destination.name(), columns, site.current(copy)));
        if (taken != staged) {
            throw ReplicationException.stop(
                    "it took " + taken + " of " + staged + " rows: a trigger at the subscriber left the others out");
        }
        discard(copy);
        sql.execute("analyze " + destination.name());
    }

    @Override
    public Optional<Reshaping.Plan> reshape(Reshaping reshaping) {
        Copy copy = reshaping.before();
        return Destination.read(site, copy.destination())
                .flatMap(table -> new TableAlterer(site, copy, table).plan(reshaping));
    }

    private void rename(Copy copy) {
        String schema = copy.destination().schema();
        List<String> statements = new ArrayList<>(List.of(
                "alter table " + site.current(copy) + " set schema " + Sql.quote(schema),
                "alter table " + site.qualified(new Name(schema, copy.stagingName())) + " rename to "
                        + Sql.quote(copy.destination().name())));
        List<Index> indexes = Imports.table(copy).indexes();
        Set<String> taken = new HashSet<>(Set.of(copy.destination().name()));
        for (int i = 0; i < indexes.size(); i++) {
            String name = indexes.get(i).name();
            if (taken.add(name) && site.relation(new Name(schema, name)).isEmpty()) {
                statements.add("alter index if exists " + site.qualified(new Name(schema, Staging.indexName(copy, i)))
                        + " rename to " + Sql.quote(name));
            }
        }
        sql.execute(String.join("; ", statements));
    }

    @Override
    public void drop(List<Name> destinations) {
        if (!destinations.isEmpty()) {
            sql.execute("drop table if exists "
                    + destinations.stream().map(site::qualified).collect(joining(", ")));
        }
    }

    @Override
    public void discard(Copy copy) {
        sql.execute("drop table if exists " + site.current(copy));
    }
}
