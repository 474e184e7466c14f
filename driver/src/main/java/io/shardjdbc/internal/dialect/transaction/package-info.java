/**
 * How each database keeps session state, commits in two phases and reports replication. Speaks plain JDBC on the
 * connection that it is given, and keeps nothing.
 */
@NullMarked
package io.shardjdbc.internal.dialect.transaction;

import org.jspecify.annotations.NullMarked;
