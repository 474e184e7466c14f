/** The driver's own cost, measured by JMH over nodes that do nothing. */
@NullMarked
package io.shardjdbc.benchmark.overhead;

import org.jspecify.annotations.NullMarked;
