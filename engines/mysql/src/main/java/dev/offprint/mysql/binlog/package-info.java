/** The binary log: places in it, its protocol, and its events. */
@NullMarked
package dev.offprint.mysql.binlog;

import org.jspecify.annotations.NullMarked;
