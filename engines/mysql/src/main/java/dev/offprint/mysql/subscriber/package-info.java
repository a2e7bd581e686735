/** Creates and writes tables. */
@NullMarked
package dev.offprint.mysql.subscriber;

import org.jspecify.annotations.NullMarked;
