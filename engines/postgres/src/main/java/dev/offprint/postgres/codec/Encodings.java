package dev.offprint.postgres.codec;

import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Type;
import java.util.stream.Stream;

/**
 * Which form values travel in. Binary is faster, but only types that {@link BinaryText} can also print take it, so that
 * any subscriber can read what the store holds. The others, such as an extension's types or those that name a catalog
 * entry by a number that means nothing elsewhere, travel as the server's text.
 */
public final class Encodings {
    public static final String ENGINE = "postgresql";
    public static final Encoding BINARY = new Encoding(ENGINE, "binary");
    public static final Encoding TEXT = new Encoding(ENGINE, "text");

    private Encodings() {}

    public static Encoding of(Stream<Type> types) {
        return types.allMatch(type -> type.kind() == Type.Kind.FLOAT || BinaryText.canPrint(type)) ? BINARY : TEXT;
    }
}
