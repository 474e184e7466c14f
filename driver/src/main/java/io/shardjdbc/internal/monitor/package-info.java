/**
 * Counts, times and logs statements for operators. Start at {@link Monitor}. Talks to JMX and SLF4J, never to a node;
 * no value from a statement leaves this package.
 */
@NullMarked
package io.shardjdbc.internal.monitor;

import org.jspecify.annotations.NullMarked;
