/** The process that owns a store: it runs the agents, and carries out the requests that steer them. */
@NullMarked
package dev.offprint.core.distributor;

import org.jspecify.annotations.NullMarked;
