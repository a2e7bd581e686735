package dev.offprint.core.engine;

/** Names a distribution agent at its subscriber, where those of other stores may be at work too. */
public record AgentId(String store, String name) {}
