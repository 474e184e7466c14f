/**
 * Commits a transaction on several nodes or on none, and finishes the commits that were cut short. Start reading at
 * {@link Commit}, then {@link TwoPhaseCommit} and {@link Recovery}; {@link Transactions} holds what a cluster's commits
 * share, and {@link CommitSums} lets readers tell that they see all of a commit or none.
 * Uses {@code node}, {@code dialect} and the catalog's version; sees a session only as a {@link Committable}.
 */
@NullMarked
package io.shardjdbc.internal.commit;

import org.jspecify.annotations.NullMarked;
