/**
 * Notices that a node has lost commits, and stops the tables that depend on it. Start reading at {@link LossWatch}. Which host
 * is a node's primary is the business of {@code node}.
 */
@NullMarked
package io.shardjdbc.internal.failover;

import org.jspecify.annotations.NullMarked;
