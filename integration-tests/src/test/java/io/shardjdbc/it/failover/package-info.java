/** Nodes that are down, hosts that take over, and commits that are lost. */
@NullMarked
package io.shardjdbc.it.failover;

import org.jspecify.annotations.NullMarked;
