/** Opens sessions, and words their failures. */
@NullMarked
package dev.offprint.mysql.connect;

import org.jspecify.annotations.NullMarked;
