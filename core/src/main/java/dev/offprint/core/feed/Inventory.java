package dev.offprint.core.feed;

import dev.offprint.core.config.ArticlePattern;
import dev.offprint.core.config.Publication;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.model.Name;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A publisher's tables, against which the patterns of publications are resolved. */
public record Inventory(String defaultSchema, List<Publisher.Candidate> candidates) {
    /** The tables that a publication names, and what is wrong with or left out of its list. */
    public record Resolution(List<Name> tables, List<Finding> findings) {}

    public static Inventory of(Publisher publisher) {
        return new Inventory(publisher.defaultSchema(), publisher.candidates());
    }

    /** This inventory as if these tables were still there and could be published. */
    public Inventory including(Collection<Name> tables) {
        Map<Name, Publisher.Candidate> all = new LinkedHashMap<>();
        candidates.forEach(candidate -> all.put(candidate.name(), candidate));
        for (Name table : tables) {
            Publisher.Candidate known = all.get(table);
            all.put(table, new Publisher.Candidate(table, known != null && known.partition(), true, null));
        }
        return new Inventory(defaultSchema, List.copyOf(all.values()));
    }

    public Resolution resolve(Publication publication) {
        Set<Name> tables = new LinkedHashSet<>();
        List<Finding> findings = new ArrayList<>();
        for (ArticlePattern pattern : publication.articles()) {
            String entry = "article \"%s\" of publication \"%s\"".formatted(pattern.text(), publication.name());
            List<Publisher.Candidate> matches = matches(pattern);
            if (matches.isEmpty()) {
                String message = entry + " matches no table on server \"" + publication.server() + "\"";
                findings.add(
                        pattern.isWildcard()
                                ? Finding.warning(message, null)
                                : Finding.problem(
                                        message,
                                        "correct the name, as table or schema.table, or take it out of the file"));
            } else if (matches.size() > 1 && !pattern.isWildcard()) {
                findings.add(Finding.problem(
                        entry + " could mean any of "
                                + matches.stream()
                                        .map(Publisher.Candidate::name)
                                        .toList(),
                        "write it in its exact letter case, with each part in double quotes"));
            } else {
                for (Publisher.Candidate match : matches) {
                    Finding obstacle = match.obstacle();
                    if (obstacle == null) {
                        tables.add(match.name());
                    } else if (pattern.isWildcard()) {
                        findings.add(Finding.warning(entry + " leaves out " + obstacle.message(), obstacle.remedy()));
                    } else {
                        findings.add(
                                Finding.problem(entry + " can't publish " + obstacle.message(), obstacle.remedy()));
                    }
                }
            }
        }
        return new Resolution(List.copyOf(tables), findings);
    }

    private List<Publisher.Candidate> matches(ArticlePattern pattern) {
        List<Publisher.Candidate> near = candidates.stream()
                .filter(candidate -> !(pattern.isWildcard() && candidate.partition()))
                .filter(candidate ->
                        pattern.mayMatch(candidate.name()) && pattern.matchesInAnyCase(candidate.name(), defaultSchema))
                .toList();
        List<Publisher.Candidate> exact = near.stream()
                .filter(candidate -> pattern.matches(candidate.name(), defaultSchema))
                .toList();
        return exact.isEmpty() ? near : exact;
    }
}
