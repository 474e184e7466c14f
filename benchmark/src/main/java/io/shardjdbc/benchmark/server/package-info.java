/** The rows that measure the MySQL-protocol server, which runs in a JVM of its own. */
@NullMarked
package io.shardjdbc.benchmark.server;

import org.jspecify.annotations.NullMarked;
