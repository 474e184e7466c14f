/**
 * Runs the routes of a query: {@link Merging}, {@link Stitching}, and {@link Gathering} with its {@link Fetcher}. Start
 * reading at {@link Reads}. Uses {@code execute}, {@code locate} and {@code execute.redis}, and chooses no route.
 */
@NullMarked
package io.shardjdbc.internal.execute.read;

import org.jspecify.annotations.NullMarked;
