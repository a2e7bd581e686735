package dev.offprint.core;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stored form of records: their components, as JSON. Renaming a component changes a stored format. */
public final class Json {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    private Json() {}

    /** Does now what the first reading and writing of a type would. */
    public static void prepare(Class<?> type) {
        var unusedReader = MAPPER.readerFor(type);
        var unusedWriter = MAPPER.writerFor(type);
    }

    public static String write(Object value) {
        try {
            return MAPPER.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }

    public static String writeForPeople(Object value) {
        return MAPPER.valueToTree(value).toPrettyString() + "\n";
    }

    /** Whether a document repeats a key, of which a type that parses it would keep one. */
    public static boolean repeatsKey(String json) {
        try (JsonParser parser = MAPPER.createParser(json).enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)) {
            parser.nextToken();
            parser.skipChildren();
            return false;
        } catch (IOException e) {
            return String.valueOf(e.getMessage()).startsWith("Duplicate");
        }
    }

    public static <T> T read(String json, TypeReference<T> type) {
        try {
            return MAPPER.readValue(json, type);
        } catch (JsonProcessingException e) {
            throw ReplicationException.stop("an answer isn't what this Offprint expects: " + e.getOriginalMessage(), e);
        }
    }

    /** For a document from elsewhere: it also refuses one that lacks a component, or an element, that can't be null. */
    public static <T> T readWhole(String json, Class<T> type) {
        T value = read(json, type);
        if (!isWhole(value)) {
            throw ReplicationException.stop("a " + type.getSimpleName() + " is damaged: a part of it is missing");
        }
        return value;
    }

    private static boolean isWhole(@Nullable Object value) {
        if (value instanceof Collection<?> elements) {
            return elements.stream().allMatch(Json::isWhole);
        } else if (value instanceof Map<?, ?> entries) {
            return isWhole(entries.values());
        }
        return value instanceof Record record
                ? Stream.of(record.getClass().getRecordComponents()).allMatch(component -> has(record, component))
                : value != null;
    }

    private static boolean has(Record record, RecordComponent component) {
        try {
            Method accessor = component.getAccessor();
            accessor.setAccessible(true);
            Object value = accessor.invoke(record);
            AnnotatedType type = component.getAnnotatedType();
            return value == null ? type.isAnnotationPresent(Nullable.class) : mayHoldNull(type) || isWhole(value);
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(e);
        }
    }

    private static boolean mayHoldNull(AnnotatedType type) {
        return type instanceof AnnotatedParameterizedType generic
                && Stream.of(generic.getAnnotatedActualTypeArguments())
                        .anyMatch(element -> element.isAnnotationPresent(Nullable.class));
    }

    public static <T> T read(String json, Class<T> type) {
        try {
            return MAPPER.readValue(json, type);
        } catch (JsonProcessingException e) {
            throw ReplicationException.stop(
                    "a stored " + type.getSimpleName() + " is damaged: " + e.getOriginalMessage(), e);
        }
    }
}
