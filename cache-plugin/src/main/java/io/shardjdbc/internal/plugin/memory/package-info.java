/** The stores in this process's heap, for the demo and for tests on in-memory databases. Uses {@code spi}. */
@NullMarked
package io.shardjdbc.internal.plugin.memory;

import org.jspecify.annotations.NullMarked;
