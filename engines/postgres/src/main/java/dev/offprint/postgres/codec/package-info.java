/** PostgreSQL's two forms of a value, and the way between them and the logical values. */
@NullMarked
package dev.offprint.postgres.codec;

import org.jspecify.annotations.NullMarked;
