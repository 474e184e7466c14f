/**
 * A logical connection's state and transaction, spread over the nodes: leases, settings, savepoints and cancellation.
 * Start reading at {@link Session}, then {@link Lease} and {@link Transaction}; {@link Snapshots}
 * gives its reads one state. Uses {@code commit}, {@code node},
 * {@code dialect} and {@code sql.session}; knows nothing of plans, and tables only by a {@link Footprint}.
 */
@NullMarked
package io.shardjdbc.internal.session;

import org.jspecify.annotations.NullMarked;
