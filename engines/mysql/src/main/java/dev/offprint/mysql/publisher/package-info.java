/** Takes snapshots, and turns the binary log into transactions. */
@NullMarked
package dev.offprint.mysql.publisher;

import org.jspecify.annotations.NullMarked;
