package dev.offprint.core.model;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column's type. {@link Kind} is the logical type that every engine maps to and from; the names and declarations
 * are the publisher's own, and let a like engine build the very same type.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Type.Scalar.class, name = "scalar"),
    @JsonSubTypes.Type(value = Type.Enumeration.class, name = "enumeration"),
    @JsonSubTypes.Type(value = Type.Domain.class, name = "domain"),
    @JsonSubTypes.Type(value = Type.Array.class, name = "array"),
    @JsonSubTypes.Type(value = Type.Composite.class, name = "composite"),
    @JsonSubTypes.Type(value = Type.Range.class, name = "range"),
    @JsonSubTypes.Type(value = Type.Multirange.class, name = "multirange")
})
public sealed interface Type {
    /** The size or scale of a type that sets none. */
    int UNBOUNDED = Integer.MAX_VALUE;

    /** The logical types. A value of {@code OTHER} travels as the publisher's own text for it. */
    enum Kind {
        BOOLEAN,
        INTEGER,
        DECIMAL,
        FLOAT,
        TEXT,
        BYTES,
        DATE,
        TIME,
        /** A signed length of time, in hours, minutes and seconds. */
        DURATION,
        TIMESTAMP,
        INSTANT,
        UUID,
        JSON,
        OTHER
    }

    Name name();

    default Kind kind() {
        return Kind.OTHER;
    }

    /** What its publisher's users call it. */
    default String label() {
        if (this instanceof Array array) {
            return array.element().label() + "[]";
        }
        return this instanceof Scalar scalar ? scalar.declaration() : name().toString();
    }

    /** The type beneath any domains. */
    default Type base() {
        return this;
    }

    /** The types that this one is built from. */
    default List<Type> parts() {
        return List.of();
    }

    /**
     * A type that has no parts.
     *
     * @param size bits of an integer or float, digits of a decimal, characters of text, or fractional digits of a time
     * @param extension what a like engine must install to have the type
     */
    record Scalar(
            Name name,
            Kind kind,
            int size,
            int scale,
            String declaration,
            @Nullable Name extension) implements Type {
        /** Whether it is text of a fixed length, whose trailing blanks mean nothing. */
        public boolean isPadded() {
            return kind == Kind.TEXT
                    && (name.name().equals("bpchar") || name.name().equals("char"));
        }
    }

    record Enumeration(Name name, List<String> labels) implements Type {
        @Override
        public Kind kind() {
            return Kind.TEXT;
        }
    }

    record Domain(Name name, Type over) implements Type {
        @Override
        public Kind kind() {
            return over.kind();
        }

        @Override
        public Type base() {
            return over.base();
        }

        @Override
        public List<Type> parts() {
            return List.of(over);
        }
    }

    record Array(Type element) implements Type {
        @Override
        public Name name() {
            return new Name(element.name().schema(), element.name().name() + "[]");
        }

        @Override
        public List<Type> parts() {
            return List.of(element);
        }
    }

    record Composite(Name name, List<Field> fields) implements Type {
        @Override
        public List<Type> parts() {
            return fields.stream().map(Field::type).toList();
        }
    }

    record Range(Name name, Type bound, Name multirange) implements Type {
        @Override
        public List<Type> parts() {
            return List.of(bound);
        }
    }

    record Multirange(Range range) implements Type {
        @Override
        public Name name() {
            return range.multirange();
        }

        @Override
        public List<Type> parts() {
            return List.of(range);
        }
    }
}
