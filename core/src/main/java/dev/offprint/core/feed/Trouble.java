package dev.offprint.core.feed;

import dev.offprint.core.ReplicationException;

/** Why a publisher's log reader isn't reading. */
public record Trouble(ReplicationException.Kind kind, String message) {}
