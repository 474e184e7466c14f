/**
 * Turns a statement into a {@link Plan}. Start reading at {@link Planner}. A plan
 * is immutable and holds no bound value, so connections share it; it keeps every way of running that may apply, since
 * which one does depends on the values. Uses {@code sql}, {@code catalog} and {@code dialect}; never a connection.
 */
@NullMarked
package io.shardjdbc.internal.plan;

import org.jspecify.annotations.NullMarked;
