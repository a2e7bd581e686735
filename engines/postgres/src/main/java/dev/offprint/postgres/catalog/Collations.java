package dev.offprint.postgres.catalog;

import dev.offprint.core.model.TextRules;
import dev.offprint.core.model.Type;
import java.util.List;
import java.util.Set;

/** Works out from a collation's provider and locale how the server treats text. */
final class Collations {
    /** Needs {@code pg_attribute}. The catalogs' columns differ between versions, so they are read as JSON. */
    static final String DESCRIPTION = """
            (select array[
                coalesce(nullif(c->>'collprovider', 'd'), d->>'datlocprovider', 'c'),
                case when c->>'collprovider' = 'd' then coalesce(d->>'datlocale', d->>'daticulocale', d->>'datcollate')
                  else coalesce(c->>'colllocale', c->>'colliculocale', c->>'collcollate') end,
                case when c->>'collprovider' = 'd' then d->>'datctype' else coalesce(c->>'collctype', '') end,
                c->>'collisdeterministic', current_setting('server_encoding')]
             from (select to_jsonb(x) as c from pg_collation x where x.oid = attcollation) chosen,
               (select to_jsonb(x) as d from pg_database x where datname = current_database()) here)""";

    private static final TextRules PLAIN = new TextRules(true, true, false, false, TextRules.Casing.UNKNOWN);

    private Collations() {}

    static TextRules rules(Type type, List<String> description) {
        if (type.base() instanceof Type.Scalar scalar && scalar.extension() != null) {
            return TextRules.UNKNOWN;
        }
        if (description.isEmpty()) {
            return PLAIN;
        }
        String provider = description.get(0);
        String locale = description.get(1);
        String encoding = description.get(4);
        boolean bytewise = provider.equals("b") || (provider.equals("c") && locale.matches("(?i)C|POSIX|C\\.UTF-?8"));
        return new TextRules(
                description.get(3).equals("true"),
                !encoding.equals("SQL_ASCII"),
                bytewise && Set.of("UTF8", "LATIN1", "SQL_ASCII").contains(encoding),
                false,
                casing(provider, provider.equals("c") ? description.get(2) : locale, encoding));
    }

    private static TextRules.Casing casing(String provider, String locale, String encoding) {
        if (locale.matches("C|POSIX")) {
            return TextRules.Casing.ASCII;
        }
        // These languages have rules of their own for i, or for accents.
        if (!encoding.equals("UTF8") || locale.matches("(?i)(tr|az|lt|el|crh|ku|tt)([-_@.].*)?")) {
            return TextRules.Casing.UNKNOWN;
        }
        return provider.equals("i") || locale.equals("PG_UNICODE_FAST")
                ? TextRules.Casing.FULL
                : TextRules.Casing.SIMPLE;
    }
}
