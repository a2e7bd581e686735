/** Reads and writes the configuration file. */
@NullMarked
package dev.offprint.service.config;

import org.jspecify.annotations.NullMarked;
