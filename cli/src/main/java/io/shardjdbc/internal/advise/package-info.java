/**
 * Chooses keys for a plain database, and tells how it would fare on the shards. Start reading at {@link Advisor}. It only reads, and never reaches a node.
 */
@NullMarked
package io.shardjdbc.internal.advise;

import org.jspecify.annotations.NullMarked;
