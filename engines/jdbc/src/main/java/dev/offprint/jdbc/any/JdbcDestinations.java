package dev.offprint.jdbc.any;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.Ids;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Index;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.write.Agenda;
import dev.offprint.jdbc.write.Blueprint;
import dev.offprint.jdbc.write.SqlDestinations;
import dev.offprint.jdbc.write.SqlSession;
import dev.offprint.jdbc.write.SqlTable;
import dev.offprint.jdbc.write.SqlWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Creates and fills tables with standard SQL. */
final class JdbcDestinations extends SqlDestinations {
    private final JdbcSession session;
    private final Agenda agenda;
    private final TypeNames types;

    JdbcDestinations(JdbcSession session, Agenda agenda, TypeNames types) {
        super(session, agenda, "");
        this.session = session;
        this.agenda = agenda;
        this.types = types;
    }

    @Override
    protected Blueprint blueprint(Name table, Table article) {
        Set<String> compared = article.indexes().stream()
                .filter(Index::isAlwaysUnique)
                .flatMap(index -> index.columns().stream())
                .collect(Collectors.toCollection(HashSet::new));
        compared.addAll(article.key());
        Map<String, String> declarations = new LinkedHashMap<>();
        List<String> parts = new ArrayList<>();
        for (Column column : Blueprint.stored(article)) {
            declarations.put(column.name(), types.declare(column, compared.contains(column.name())));
            parts.add(session.quote(column.name()) + " " + declarations.get(column.name())
                    + (column.nullable() ? "" : " not null"));
        }
        List<String> indexes = new ArrayList<>();
        List<String> omissions = new ArrayList<>();
        Set<List<String>> indexed = new HashSet<>();
        for (Index index : article.indexes()) {
            String columns = index.columns().stream().map(session::quote).collect(joining(", ", "(", ")"));
            if (!Blueprint.isPlain(article, index)
                    || index.columns().stream()
                            .map(name -> article.column(name).orElseThrow())
                            .anyMatch(column -> requireNonNull(declarations.get(column.name()))
                                    .matches("(?i).*(LOB|\\(max\\)|LONG ).*"))) {
                omissions.add("its index " + index.name() + ", which has no like there");
            } else if (Blueprint.isPrimaryKey(article, index)) {
                indexed.add(index.columns());
                parts.add("primary key " + columns);
            } else if (indexed.add(index.columns())) {
                boolean unique = index.isAlwaysUnique()
                        && !(session.product().nullsCollide()
                                && index.columns().stream()
                                        .anyMatch(name -> article.column(name)
                                                .orElseThrow()
                                                .nullable()));
                // Made while the table that it replaces still has its own, so the name can't be the article's.
                indexes.add("create %sindex %s on %s %s"
                        .formatted(
                                unique ? "unique " : "",
                                session.quote("index_" + Ids.random()),
                                session.qualified(table),
                                columns));
            }
        }
        return new Blueprint(
                declarations,
                "create table " + session.qualified(table) + " (" + String.join(", ", parts) + ")",
                indexes,
                omissions);
    }

    /** Where tables can't be renamed, the destination is made and then filled, so a reader may find it empty. */
    @Override
    protected void appear(Copy copy) {
        Name staging = SqlSession.staging(copy);
        Optional<String> rename = session.rename(staging, copy.destination());
        if (rename.isPresent()) {
            agenda.add(Agenda.Step.whileExists(staging, rename.get()));
            return;
        }
        Blueprint built = blueprint(copy.destination(), copy.table());
        String destination = session.qualified(copy.destination());
        agenda.add(new Agenda.Step(built.create(), copy.destination(), false, false));
        agenda.add(
                Agenda.Step.repeatable("insert into " + destination + " select * from " + session.qualified(staging)));
        built.indexes().forEach(index -> agenda.add(Agenda.Step.attempt(index)));
        discard(copy);
    }

    @Override
    protected SqlWriter writer(SqlTable table, Table article, Encoding encoding) {
        return new JdbcWriter(session, table, article, encoding);
    }

    @Override
    public int parallelism() {
        return 1;
    }
}
