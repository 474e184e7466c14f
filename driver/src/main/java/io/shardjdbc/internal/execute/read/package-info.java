/** Runs queries. Start reading at {@link Reads}. */
@NullMarked
package io.shardjdbc.internal.execute.read;

import org.jspecify.annotations.NullMarked;
