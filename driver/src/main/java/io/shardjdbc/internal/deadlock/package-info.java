/**
 * Finds the deadlocks that span nodes, and stops one transaction of each. Start reading at {@link DeadlockDetector}. Uses
 * {@code dialect} and {@code node}; it knows a session only as a {@link WatchedSession}.
 */
@NullMarked
package io.shardjdbc.internal.deadlock;

import org.jspecify.annotations.NullMarked;
