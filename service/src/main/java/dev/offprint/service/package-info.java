/** What the commands do, apart from how they are typed and shown. */
@NullMarked
package dev.offprint.service;

import org.jspecify.annotations.NullMarked;
