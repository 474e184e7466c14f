/**
 * A logical connection's state and transaction, spread over the nodes: leases, savepoints, cancellation, atomic commit
 * and recovery. Start reading at {@link Session}, then {@link TwoPhaseCommit}. Uses {@code node}, {@code dialect} and
 * the tokens of {@code sql}; knows nothing of tables or plans.
 */
@NullMarked
package io.shardjdbc.internal.session;

import org.jspecify.annotations.NullMarked;
