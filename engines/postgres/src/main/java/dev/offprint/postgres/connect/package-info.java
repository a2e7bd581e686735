/** URLs, connections and their failures. */
@NullMarked
package dev.offprint.postgres.connect;

import org.jspecify.annotations.NullMarked;
