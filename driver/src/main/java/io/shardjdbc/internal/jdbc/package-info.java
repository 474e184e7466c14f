/**
 * The JDBC objects that an application holds. Start at {@link LogicalConnection}. They keep JDBC's state and rules and
 * hand every SQL text to {@code dispatch}; none of them routes, and none gives out a node's own object.
 */
@NullMarked
package io.shardjdbc.internal.jdbc;

import org.jspecify.annotations.NullMarked;
