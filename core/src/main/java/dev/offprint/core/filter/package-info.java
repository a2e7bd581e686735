/** Row filters: SQL predicates, with one evaluator that gives the publisher's own answer or refuses. */
@NullMarked
package dev.offprint.core.filter;

import org.jspecify.annotations.NullMarked;
