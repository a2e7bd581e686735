/** The demonstration: a small shop, replicated between two throwaway databases. */
@NullMarked
package dev.offprint.service.demo;

import org.jspecify.annotations.NullMarked;
