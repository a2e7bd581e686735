package dev.offprint.postgres.catalog;

import dev.offprint.core.model.Field;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Type;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Quoting;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves types by their numbers. It remembers them, so it serves one reading of the catalog. */
public final class TypeCatalog {
    private static final Map<String, Type.Kind> KINDS = Map.ofEntries(
            Map.entry("bool", Type.Kind.BOOLEAN),
            Map.entry("int2", Type.Kind.INTEGER),
            Map.entry("int4", Type.Kind.INTEGER),
            Map.entry("int8", Type.Kind.INTEGER),
            Map.entry("numeric", Type.Kind.DECIMAL),
            Map.entry("float4", Type.Kind.FLOAT),
            Map.entry("float8", Type.Kind.FLOAT),
            Map.entry("text", Type.Kind.TEXT),
            Map.entry("varchar", Type.Kind.TEXT),
            Map.entry("bpchar", Type.Kind.TEXT),
            Map.entry("bytea", Type.Kind.BYTES),
            Map.entry("date", Type.Kind.DATE),
            Map.entry("time", Type.Kind.TIME),
            Map.entry("timestamp", Type.Kind.TIMESTAMP),
            Map.entry("timestamptz", Type.Kind.INSTANT),
            Map.entry("uuid", Type.Kind.UUID),
            Map.entry("json", Type.Kind.JSON),
            Map.entry("jsonb", Type.Kind.JSON));

    /** A type modifier counts the four bytes of a value's header. */
    private static final int HEADER = 4;

    private static final String TYPES = """
            select t.oid::int8, modifier, n.nspname, t.typname, t.typtype, t.typlen, t.typarray, t.typbasetype, t.typtypmod, t.typrelid,
              format_type(t.oid, modifier) as declaration, quote_ident(n.nspname) || '.' as prefix,
              (select e.oid from pg_type e where e.oid = t.typelem and e.typarray = t.oid) as element,
              (select relkind <> 'c' from pg_class where oid = t.typrelid) as of_table,
              (select extname from pg_depend join pg_extension x on x.oid = refobjid
               where classid = 'pg_type'::regclass and objid = t.oid and deptype = 'e') as extension
            from unnest(?::int8[], ?::int[]) wanted(number, modifier)
              join pg_type t on t.oid = number::oid join pg_namespace n on n.oid = t.typnamespace""";

    /**
     * A type, and how this server knows the type beneath its domains.
     *
     * @param baseName in SQL, and with no modifier, so that a cast to it never cuts a value short
     * @param arrayOid of an array of it; 0 if there is none, as for an array
     */
    public record Resolved(Type type, long baseOid, long arrayOid, String baseName) {}

    record Key(long oid, int modifier) {}

    private record Entry(
            String schema,
            String name,
            char sort,
            int length,
            long array,
            long base,
            int baseModifier,
            long relation,
            String declaration,
            long element,
            boolean ofTable,
            @Nullable String extension) {}

    /** The server's own types have numbers below this, which no release changes. */
    private static final long FIRST_ASSIGNED = 10_000;

    private static final Map<Key, Resolved> BUILT_IN = new ConcurrentHashMap<>();

    private final Sql sql;
    private final Map<Key, Resolved> known = new HashMap<>();
    private final Map<Key, Entry> entries = new HashMap<>();
    private final Map<Long, List<String>> labels = new HashMap<>();
    private final Map<Key, Type> dropped = new HashMap<>();

    public TypeCatalog(Sql sql) {
        this.sql = sql;
    }

    /** Takes enums to have these labels, and a type that has been dropped to be that of these columns. */
    public TypeCatalog knowing(List<Description.Labels> enums, List<Relation.Attribute> columns) {
        enums.forEach(each -> labels.put(each.oid(), each.labels()));
        columns.forEach(column -> dropped.put(new Key(column.typeOid(), column.modifier()), column.type()));
        return this;
    }

    /** Reads these in one round trip, where each would take its own. */
    TypeCatalog expecting(Stream<Key> types) {
        List<Key> unread = types.distinct()
                .filter(key -> !entries.containsKey(key) && !BUILT_IN.containsKey(key))
                .toList();
        if (!unread.isEmpty()) {
            sql.list(
                            TYPES,
                            row -> Map.entry(new Key(row.getLong("oid"), row.getInt("modifier")), entry(row)),
                            unread.stream().mapToLong(Key::oid).toArray(),
                            unread.stream().mapToInt(Key::modifier).toArray())
                    .forEach(found -> entries.put(found.getKey(), found.getValue()));
        }
        return this;
    }

    public Type type(long oid, int modifier) {
        return resolve(oid, modifier).type();
    }

    public Resolved resolve(long oid, int modifier) {
        Key key = new Key(oid, modifier);
        if (!known.containsKey(key)) {
            expecting(Stream.of(key));
        }
        Resolved resolved = known.getOrDefault(key, BUILT_IN.get(key));
        if (resolved == null) {
            // The log may still hold rows of a type that has been dropped.
            resolved = Optional.ofNullable(entries.get(key))
                    .map(entry -> resolve(oid, modifier, entry))
                    .orElse(new Resolved(
                            dropped.getOrDefault(
                                    key, new Type.Scalar(Name.of("dropped"), Type.Kind.OTHER, 0, 0, "text", null)),
                            0,
                            0,
                            "text"));
            known.put(key, resolved);
            if (oid < FIRST_ASSIGNED && resolved.baseOid() == oid && resolved.type() instanceof Type.Scalar) {
                BUILT_IN.put(key, resolved);
            }
        }
        return resolved;
    }

    private static Entry entry(ResultSet row) throws SQLException {
        String extension = row.getString("extension");
        String declaration = row.getString("declaration");
        String prefix = row.getString("prefix");
        return new Entry(
                row.getString("nspname"),
                row.getString("typname"),
                row.getString("typtype").charAt(0),
                row.getInt("typlen"),
                row.getLong("typarray"),
                row.getLong("typbasetype"),
                row.getInt("typtypmod"),
                row.getLong("typrelid"),
                // The subscriber may have the extension in another schema.
                extension != null && declaration.startsWith(prefix)
                        ? declaration.substring(prefix.length())
                        : declaration,
                row.getLong("element"),
                row.getBoolean("of_table"),
                extension);
    }

    private Resolved resolve(long oid, int modifier, Entry entry) {
        Name name = Quoting.name(entry.schema(), entry.name());
        if (entry.sort() == 'd' && entry.extension() == null) {
            Resolved base = resolve(entry.base(), entry.baseModifier());
            return new Resolved(new Type.Domain(name, base.type()), base.baseOid(), base.arrayOid(), base.baseName());
        }
        return new Resolved(build(oid, modifier, name, entry), oid, entry.array(), Quoting.qualified(name));
    }

    private Type build(long oid, int modifier, Name name, Entry entry) {
        if (entry.element() != 0) {
            return new Type.Array(type(entry.element(), modifier));
        }
        return switch (entry.extension() == null ? entry.sort() : 'b') {
            case 'e' ->
                new Type.Enumeration(
                        name,
                        labels.computeIfAbsent(
                                oid,
                                unknown -> sql.strings(
                                        "select enumlabel from pg_enum where enumtypid = ?::int8::oid order by enumsortorder",
                                        oid)));
            // A table's row type needs a name of its own, since the table may be published as well.
            case 'c' ->
                new Type.Composite(
                        entry.ofTable() ? new Name(name.schema(), name.name() + "_row") : name,
                        fields(entry.relation()));
            case 'r' -> range(oid, name);
            case 'm' ->
                new Type.Multirange((Type.Range)
                        type(sql.number("select rngtypid from pg_range where rngmultitypid = ?::int8::oid", oid), -1));
            default -> scalar(name, modifier, entry);
        };
    }

    private List<Field> fields(long relation) {
        return sql.list(
                "select attname, atttypid, atttypmod from pg_attribute where attrelid = ?::int8::oid and attnum > 0 and not attisdropped order by attnum",
                row -> new Field(row.getString(1), type(row.getLong(2), row.getInt(3))),
                relation);
    }

    private Type range(long oid, Name name) {
        return sql.first(
                        """
                        select rngsubtype, nspname, typname from pg_range join pg_type m on m.oid = rngmultitypid
                        join pg_namespace n on n.oid = typnamespace where rngtypid = ?::int8::oid""",
                        row -> new Type.Range(
                                name, type(row.getLong(1), -1), Quoting.name(row.getString(2), row.getString(3))),
                        oid)
                .orElseThrow();
    }

    private static Type scalar(Name name, int modifier, Entry entry) {
        String extension = entry.extension();
        Type.Kind kind = entry.schema().equals("pg_catalog")
                ? KINDS.getOrDefault(entry.name(), Type.Kind.OTHER)
                : "citext".equals(extension) ? Type.Kind.TEXT : Type.Kind.OTHER;
        int size = switch (kind) {
            case INTEGER, FLOAT -> entry.length() * 8;
            case DECIMAL -> modifier < 0 ? Type.UNBOUNDED : (modifier - HEADER) >> 16;
            case TEXT -> modifier < 0 ? Type.UNBOUNDED : modifier - HEADER;
            case TIME, TIMESTAMP, INSTANT -> modifier < 0 ? 6 : modifier;
            case BOOLEAN, BYTES, DATE, DURATION, UUID, JSON, OTHER -> modifier < 0 ? Type.UNBOUNDED : modifier;
        };
        // The scale has eleven bits and a sign.
        int scale = kind == Type.Kind.DECIMAL && modifier >= 0 ? (modifier - HEADER) << 21 >> 21 : Type.UNBOUNDED;
        return new Type.Scalar(
                name,
                kind,
                size,
                scale,
                entry.declaration(),
                extension == null ? null : new Name(entry.schema(), extension));
    }
}
