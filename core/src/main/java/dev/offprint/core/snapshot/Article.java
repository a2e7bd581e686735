package dev.offprint.core.snapshot;

import dev.offprint.core.config.Subscription;
import dev.offprint.core.model.Name;

/** A table that a subscription wants, and where it arrives. */
public record Article(Subscription subscription, Name table, Name destination) {}
