/**
 * How each database counts ids and remembers the last ones that a connection drew. Speaks plain JDBC on the connection
 * that it is given.
 */
@NullMarked
package io.shardjdbc.internal.dialect.ids;

import org.jspecify.annotations.NullMarked;
