package dev.offprint.service.pull.wire;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.offprint.core.config.Definition;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.model.Name;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a puller asks. An answer is documents, unless it is said to be other {@link Records}. Tables are named as they arrive. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "ask")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Question.Hello.class, name = "hello"),
    @JsonSubTypes.Type(value = Question.Plain.class, name = "plain"),
    @JsonSubTypes.Type(value = Question.OfTables.class, name = "tables"),
    @JsonSubTypes.Type(value = Question.OfLog.class, name = "log"),
    @JsonSubTypes.Type(value = Question.Rows.class, name = "rows"),
    @JsonSubTypes.Type(value = Question.Release.class, name = "release")
})
public sealed interface Question {
    /**
     * The first, and only once.
     *
     * @param server the puller's name at the distributor, if its login has several
     * @param puller tells its store from others
     */
    record Hello(@Nullable String server, String publication, String puller, long timeoutMillis) implements Question {}

    record Plain(Plain.Verb verb) implements Question {
        public enum Verb {
            /** Answered with each {@link Offered}. */
            PUBLICATIONS,
            IDENTITY,
            INSTANCE,
            LOOK,
            /** Answered with the default schema, and then each {@link Listed}. */
            INVENTORY,
            MARK,
            /** Gives up the subscription's changes, so that the next start begins anew. */
            STOP
        }
    }

    record OfTables(OfTables.Verb verb, List<Demand> demands) implements Question {
        public enum Verb {
            DESCRIBE,
            CHECK,
            CHECK_READING,
            WIDEN,
            /** Makes the subscription if there is none, and is answered with where its log begins. */
            START,
            NARROW,
            /** Answered with a {@link Taken} and its parts. The call stays open for as long as the snapshot is wanted. */
            SNAPSHOT,
            DETACHED_SNAPSHOT
        }

        public static OfTables of(OfTables.Verb verb, Collection<Name> tables) {
            return new OfTables(
                    verb,
                    tables.stream().map(table -> new Demand(table, null, false)).toList());
        }
    }

    record OfLog(OfLog.Verb verb, Capture.Bookmark stored) implements Question {
        public enum Verb {
            BOUNDS,
            NEWS,
            /** Answered with transactions, for ever. */
            READ
        }
    }

    /** Answered with an article's rows in the snapshot that another call holds. */
    record Rows(int snapshot, Name table) implements Question {}

    /** Drops the subscription of this store, or of a lost one. */
    record Release(String puller) implements Question {}

    /** An article, with no candidate if its table has vanished. */
    record Listed(Name table, Publisher.@Nullable Candidate candidate, Definition definition, boolean required) {}

    record Taken(long place, int parts) {}
}
