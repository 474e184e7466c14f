/** Runs writes, and keeps keys valid across shards. Start reading at {@link Inserts} and {@link Modifications}. */
@NullMarked
package io.shardjdbc.internal.execute.write;

import org.jspecify.annotations.NullMarked;
