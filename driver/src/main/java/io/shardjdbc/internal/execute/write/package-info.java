/**
 * Runs the routes of a write. Start reading at {@link Inserts} and {@link Modifications}. Hard forms
 * run on a {@code ScratchCopy}, and {@code DifferenceWriter} applies what they did; {@link KeyEnforcer} keeps keys valid
 * across shards. Uses {@code execute.read} and all below it.
 */
@NullMarked
package io.shardjdbc.internal.execute.write;

import org.jspecify.annotations.NullMarked;
