package dev.offprint.core.model;

/** One named value of a row or of a composite. */
public record Field(String name, Type type) {}
