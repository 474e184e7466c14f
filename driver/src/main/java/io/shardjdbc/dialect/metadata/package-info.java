/**
 * The SQL that makes one node's system catalog show the logical database described by a {@link Picture}. Speaks plain
 * JDBC on the connection that it is given, and only reads.
 */
@NullMarked
package io.shardjdbc.dialect.metadata;

import org.jspecify.annotations.NullMarked;
