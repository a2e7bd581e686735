package dev.offprint.postgres.subscriber;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Type;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.TypeCatalog;
import dev.offprint.postgres.connect.Quoting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Declares and creates, at a subscriber, the types of an article from a like engine. */
final class TypeBuilder {
    private final Site site;
    private final Sql sql;
    private final Consumer<String> statements;
    private final Set<Type> created = new HashSet<>();

    TypeBuilder(Site site) {
        this(site, site.sql()::execute);
    }

    /** Hands the statements over instead of running them. */
    TypeBuilder(Site site, Consumer<String> statements) {
        this.statements = statements;
        this.site = site;
        this.sql = site.sql();
    }

    String declaration(Type type) {
        if (type instanceof Type.Array array) {
            return declaration(array.element()) + "[]";
        }
        if (type instanceof Type.Scalar scalar) {
            Name extension = scalar.extension();
            return extension == null
                    ? scalar.declaration()
                    : Sql.quote(schemaOf(extension).orElse(extension.schema())) + "." + scalar.declaration();
        }
        return site.qualified(type.name());
    }

    private Optional<String> schemaOf(Name extension) {
        return sql
                .strings(
                        "select nspname from pg_extension join pg_namespace n on n.oid = extnamespace where extname = ?",
                        extension.name())
                .stream()
                .findFirst();
    }

    /** What is wrong with the type and its parts here, and what would be created for them. */
    List<Finding> check(Type type) {
        List<Finding> findings = new ArrayList<>();
        type.parts().forEach(part -> findings.addAll(check(part)));
        String where = " on server \"" + site.server() + "\"";
        if (type instanceof Type.Scalar scalar) {
            Name extension = scalar.extension();
            if (extension != null
                    && !sql.exists("select from pg_available_extensions where name = ?", extension.name())) {
                findings.add(Finding.problem(
                        "type " + type.name() + " needs the extension " + extension.name() + ", which isn't available"
                                + where,
                        "install its package there"));
            }
        } else if (!(type instanceof Type.Array)
                && site.type(type.name()).isPresent()
                && Fit.of(type, existing(type.name())) != Fit.SAME) {
            findings.add(Finding.problem(
                    "type " + type.name() + where + " differs from the publisher's",
                    "alter it to match, or drop it with the tables that use it"));
        }
        return findings;
    }

    private Type existing(Name name) {
        return new TypeCatalog(sql).type(site.type(name).orElseThrow(), -1);
    }

    /** Creates the schema and the types that a copy's table needs. */
    void createFor(Copy copy) {
        createSchema(copy.destination().schema());
        Imports.table(copy).columns().stream()
                .filter(column -> column.override() == null)
                .forEach(column -> create(column.type()));
    }

    /** Asks first, because IF NOT EXISTS needs the privilege to create even where there is nothing to do. */
    private void createSchema(String schema) {
        if (!site.hasSchema(schema)) {
            statements.accept("create schema " + Sql.quote(schema));
        }
    }

    /** Creates the type and its parts unless they exist. A domain's checks come with the table's, at a cut-over. */
    private void create(Type type) {
        if (!created.add(type)) {
            return;
        }
        type.parts().forEach(this::create);
        if (type instanceof Type.Scalar scalar) {
            Stream.ofNullable(scalar.extension()).forEach(this::install);
        } else if (type instanceof Type.Enumeration wanted
                && site.type(type.name()).isPresent()) {
            addLabels(wanted);
        } else if (!(type instanceof Type.Array || type instanceof Type.Multirange)
                && site.type(type.name()).isEmpty()) {
            createSchema(site.schema(type.name()));
            statements.accept(definition(type));
        }
    }

    void install(Name extension) {
        if (schemaOf(extension).isEmpty()) {
            createSchema(extension.schema());
            statements.accept("create extension " + Sql.quote(extension.name()) + " schema "
                    + Sql.quote(extension.schema()) + " cascade");
        }
    }

    private String definition(Type type) {
        String name = site.qualified(type.name());
        if (type instanceof Type.Domain domain) {
            return "create domain " + name + " as " + declaration(domain.over());
        } else if (type instanceof Type.Enumeration enumeration) {
            return "create type " + name + " as enum ("
                    + enumeration.labels().stream().map(Quoting::literal).collect(joining(", ")) + ")";
        } else if (type instanceof Type.Composite composite) {
            return "create type " + name + " as ("
                    + composite.fields().stream()
                            .map(field -> Sql.quote(field.name()) + " " + declaration(field.type()))
                            .collect(joining(", "))
                    + ")";
        } else if (type instanceof Type.Range range) {
            return "create type " + name + " as range (subtype = " + declaration(range.bound())
                    + ", multirange_type_name = " + site.qualified(range.multirange()) + ")";
        }
        throw ReplicationException.stop(
                "server \"" + site.server() + "\" lacks the type " + type.name() + "; create it there");
    }

    private void addLabels(Type.Enumeration wanted) {
        List<String> present =
                existing(wanted.name()) instanceof Type.Enumeration found ? found.labels() : wanted.labels();
        List<String> labels = wanted.labels();
        for (int i = 0; i < labels.size(); i++) {
            if (!present.contains(labels.get(i))) {
                String place = i > 0
                        ? " after " + Quoting.literal(labels.get(i - 1))
                        : present.isEmpty() ? "" : " before " + Quoting.literal(present.get(0));
                statements.accept("alter type " + site.qualified(wanted.name()) + " add value "
                        + Quoting.literal(labels.get(i)) + place);
            }
        }
    }
}
