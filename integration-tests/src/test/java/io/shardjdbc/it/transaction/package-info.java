/** Transactions, session state, recovery and replicas, on real servers. */
@NullMarked
package io.shardjdbc.it.transaction;

import org.jspecify.annotations.NullMarked;
