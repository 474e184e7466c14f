/**
 * The SQL that makes one node's system catalog show the logical database described by a {@link CatalogMapping}. Speaks plain
 * JDBC on the connection that it is given, and only reads.
 */
@NullMarked
package io.shardjdbc.internal.dialect.metadata;

import org.jspecify.annotations.NullMarked;
