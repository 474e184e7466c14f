/**
 * Finds the shards that hold one execution's rows, from its keys' values and from index tables. Start reading at
 * {@code Locator}. Uses {@code execute} and all below it.
 */
@NullMarked
package io.shardjdbc.internal.locate;

import org.jspecify.annotations.NullMarked;
