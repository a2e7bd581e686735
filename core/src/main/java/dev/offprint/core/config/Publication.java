package dev.offprint.core.config;

import java.util.List;

/** Articles from one publisher, synchronized as one unit. */
public record Publication(String name, Server server, List<ArticleEntry> articles) {}
