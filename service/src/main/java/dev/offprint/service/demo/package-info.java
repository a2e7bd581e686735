/** The demonstration: a small shop, replicated between two throwaway servers. */
@NullMarked
package dev.offprint.service.demo;

import org.jspecify.annotations.NullMarked;
