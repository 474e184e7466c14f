/**
 * A server that speaks MySQL's protocol in front of the driver. Start reading at {@link ShardServer}.
 * This package has the connections and commands; {@code session} runs their statements.
 */
@NullMarked
package io.shardjdbc.internal.server;

import org.jspecify.annotations.NullMarked;
