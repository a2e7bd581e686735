/** Real databases and a real distributor for tests. */
@NullMarked
package dev.offprint.testing;

import org.jspecify.annotations.NullMarked;
