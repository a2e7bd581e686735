package dev.offprint.core.feed;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.config.ArticleEntry;
import dev.offprint.core.config.ArticlePattern;
import dev.offprint.core.config.Definition;
import dev.offprint.core.config.Publication;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.model.Name;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A publisher's tables, against which the patterns of publications are resolved.
 *
 * @param definitions of a publication that is pulled, what its distributor says of each article
 * @param required of the same, the articles that it lists by name, which no pattern here may leave out
 */
public record Inventory(
        String defaultSchema,
        List<Publisher.Candidate> candidates,
        Map<Name, Definition> definitions,
        Set<Name> required) {
    public Inventory(String defaultSchema, List<Publisher.Candidate> candidates) {
        this(defaultSchema, candidates, Map.of(), Set.of());
    }

    /** An article of a publication. It is known by the name that it arrives under. */
    public record Published(Name table, Name arrival, Definition definition) {}

    /**
     * The articles that a subscription takes, and what is wrong with or left out of the lists.
     *
     * @param named those that the publication lists by name
     */
    public record Resolution(List<Published> articles, Set<Published> named, List<Finding> findings) {}

    public Optional<Publisher.Candidate> candidate(Name table) {
        return candidates.stream()
                .filter(candidate -> candidate.name().equals(table))
                .findFirst();
    }

    /** This inventory as if these tables were still there and could be published. */
    public Inventory including(Collection<Name> tables) {
        Map<Name, Publisher.Candidate> all = new LinkedHashMap<>();
        candidates.forEach(candidate -> all.put(candidate.name(), candidate));
        for (Name table : tables) {
            Publisher.Candidate known = all.get(table);
            all.put(
                    table,
                    new Publisher.Candidate(table, known != null && known.partition(), Publisher.Copyable.YES, null));
        }
        return new Inventory(defaultSchema, List.copyOf(all.values()), definitions, required);
    }

    public Resolution resolve(Subscription subscription) {
        Resolution all = resolve(subscription.publication(), subscription.isRefresh());
        return new Resolution(taken(subscription, all.articles(), all.findings()), all.named(), all.findings());
    }

    /** All of a publication's articles; for a refresh, also those whose changes aren't in the log. */
    public Resolution resolve(Publication publication, boolean refresh) {
        List<Published> articles = new ArrayList<>();
        Set<Published> named = new HashSet<>();
        List<Finding> findings = new ArrayList<>();
        for (ArticleEntry entry : publication.articles()) {
            String subject = "article \"%s\" of publication \"%s\""
                    .formatted(entry.pattern().text(), publication.name());
            for (Name table : tables(entry, subject, publication.server(), refresh, findings)) {
                Name as = entry.as();
                Published article = new Published(
                        table,
                        as == null ? table : new Name(as.schema().equals(defaultSchema) ? "" : as.schema(), as.name()),
                        definitions.getOrDefault(table, entry.definition()));
                if (!entry.pattern().isWildcard() && !named.add(article)) {
                    findings.add(Finding.problem(
                            subject + " is listed twice, and one table can't receive it twice",
                            "take one out, or give it another name with `as`"));
                }
                articles.add(article);
            }
        }
        Set<Name> vanished = new HashSet<>(required);
        candidates.forEach(candidate -> vanished.remove(candidate.name()));
        vanished.forEach(table -> findings.add(Finding.problem(
                "publication \"%s\" names the table %s, which its publisher no longer has"
                        .formatted(publication.name(), table),
                "have it taken out of the publication at the distributor")));
        return new Resolution(articles.stream().distinct().toList(), named, findings);
    }

    private List<Published> taken(Subscription subscription, List<Published> articles, List<Finding> findings) {
        List<ArticlePattern> wanted = subscription.articles();
        if (wanted == null) {
            return articles;
        }
        Set<Published> taken = new HashSet<>();
        for (ArticlePattern pattern : wanted) {
            List<Published> matches = named(pattern, articles, Published::arrival, Published::table);
            if (matches.isEmpty() && !pattern.isWildcard()) {
                findings.add(Finding.problem(
                        "subscription \"%s\" takes the article \"%s\", which publication \"%s\" doesn't have"
                                .formatted(
                                        subscription.name(),
                                        pattern.text(),
                                        subscription.publication().name()),
                        "correct its `articles`"));
            }
            taken.addAll(matches);
        }
        return articles.stream().filter(taken::contains).toList();
    }

    public List<Published> named(String name, List<Published> articles) {
        return named(new ArticlePattern(name), articles, Published::arrival, Published::table);
    }

    /** The articles that a user's name means: by the name that they arrive under or, if none does, by their table's. */
    public <T> List<T> named(
            ArticlePattern pattern, List<T> articles, Function<T, Name> arrival, Function<T, Name> table) {
        List<T> matches = pattern.select(articles, arrival, defaultSchema);
        return matches.isEmpty() ? pattern.select(articles, table, defaultSchema) : matches;
    }

    private List<Name> tables(
            ArticleEntry entry, String subject, Server server, boolean refresh, List<Finding> findings) {
        boolean wildcard = entry.pattern().isWildcard();
        List<Publisher.Candidate> matches =
                new ArrayList<>(entry.pattern().select(candidates, Publisher.Candidate::name, defaultSchema));
        matches.removeIf(candidate -> wildcard && candidate.partition());
        if (matches.isEmpty()) {
            String message = subject + " matches no table on server \"" + server + "\"";
            findings.add(
                    wildcard
                            ? Finding.warning(message, null)
                            : Finding.problem(
                                    message, "correct the name, as table or schema.table, or take it out of the file"));
        } else if (matches.size() > 1 && !wildcard) {
            findings.add(Finding.problem(
                    subject + " could mean any of "
                            + matches.stream().map(Publisher.Candidate::name).toList(),
                    "write it in its exact letter case, with each part in double quotes"));
            return List.of();
        }
        exclude(entry, subject, matches, findings);
        List<Name> tables = new ArrayList<>();
        for (Publisher.Candidate match : matches) {
            Finding obstacle = match.obstacle();
            boolean copyable = match.copyable() == Publisher.Copyable.YES
                    || (match.copyable() == Publisher.Copyable.BY_NAME && !wildcard);
            if (obstacle == null || (refresh && copyable)) {
                tables.add(match.name());
            } else if (wildcard && !required.contains(match.name())) {
                findings.add(Finding.warning(subject + " leaves out " + obstacle.message(), obstacle.remedy()));
            } else {
                findings.add(Finding.problem(
                        subject + " can't publish " + obstacle.message(),
                        obstacle.remedy() == null && copyable ? "subscribe with `sync: refresh`" : obstacle.remedy()));
            }
        }
        return tables;
    }

    private void exclude(
            ArticleEntry entry, String subject, List<Publisher.Candidate> matches, List<Finding> findings) {
        List<Publisher.Candidate> all = List.copyOf(matches);
        String schema =
                entry.pattern().text().substring(0, entry.pattern().text().length() - 1);
        for (ArticlePattern pattern : entry.exclude()) {
            // Under "billing.*", a bare name is one of that schema.
            Set<Publisher.Candidate> excluded = Stream.of(pattern, new ArticlePattern(schema + pattern.text()))
                    .flatMap(each -> each.select(all, Publisher.Candidate::name, defaultSchema).stream())
                    .collect(toSet());
            if (excluded.isEmpty()) {
                findings.add(Finding.warning(
                        subject + " excludes \"" + pattern.text() + "\", which matches none of its tables", null));
            }
            matches.removeAll(excluded);
        }
    }
}
