package dev.offprint.core.model;

/** How the bytes of a row's values are to be read: the publisher's engine, and which of its forms. */
public record Encoding(String engine, String form) {}
