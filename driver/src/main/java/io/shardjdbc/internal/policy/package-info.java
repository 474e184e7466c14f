/**
 * The table options {@code soft-delete}, {@code version} and {@code states}, as a rewrite from SQL to SQL. It comes before
 * planning, so every plan obeys them without knowing of them. Start reading at {@link RowPolicies}. Uses {@code sql} and
 * {@code catalog}, and runs no statement of the user's.
 */
@NullMarked
package io.shardjdbc.internal.policy;

import org.jspecify.annotations.NullMarked;
