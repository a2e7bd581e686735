/** MariaDB and MySQL, as publishers and subscribers. */
@NullMarked
package dev.offprint.mysql;

import org.jspecify.annotations.NullMarked;
