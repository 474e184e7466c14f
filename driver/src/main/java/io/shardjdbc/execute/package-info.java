/**
 * Runs statements. A {@link io.shardjdbc.execute.Conversation} takes a text to its plan; {@code Reads},
 * {@code Inserts} and {@code Changes} choose among the plan's ways of running; {@code Router} finds the shards; and
 * {@code Wire} is the only place that talks to a node.
 */
@NullMarked
package io.shardjdbc.execute;

import org.jspecify.annotations.NullMarked;
