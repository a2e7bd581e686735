/** PostgreSQL 14 to 18, as publisher and subscriber. */
@NullMarked
package dev.offprint.postgres;

import org.jspecify.annotations.NullMarked;
