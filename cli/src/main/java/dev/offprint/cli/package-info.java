/** The command line. It parses and prints; the work is done in the modules above. */
@NullMarked
package dev.offprint.cli;

import org.jspecify.annotations.NullMarked;
