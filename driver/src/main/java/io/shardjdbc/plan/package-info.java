/**
 * Turns a statement into a {@link io.shardjdbc.plan.Plan}. Start reading at {@link io.shardjdbc.plan.Planner}. A plan
 * is immutable and holds no bound value, so connections share it; it keeps every way of running that may apply, since
 * which one does depends on the values. Uses {@code sql}, {@code catalog} and {@code dialect}; never a connection.
 */
@NullMarked
package io.shardjdbc.plan;

import org.jspecify.annotations.NullMarked;
