/** The publisher's side of the distributor: the log reader, and the feed through which agents see its work. */
@NullMarked
package dev.offprint.core.feed;

import org.jspecify.annotations.NullMarked;
