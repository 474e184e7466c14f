/**
 * Real servers, fresh databases and faults for tests. Start reading at {@link Fixture}. Everything listens on the
 * loopback address, keeps its files in a temporary folder, and stops when the JVM does.
 */
@NullMarked
package io.shardjdbc.testkit;

import org.jspecify.annotations.NullMarked;
