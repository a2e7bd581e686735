/**
 * The small interfaces that an engine implements. Every method reports failure with a {@link
 * dev.offprint.core.ReplicationException} that names the server and holds no password.
 */
@NullMarked
package dev.offprint.core.engine;

import org.jspecify.annotations.NullMarked;
