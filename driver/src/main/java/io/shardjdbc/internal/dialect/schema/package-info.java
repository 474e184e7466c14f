/**
 * How each database describes its tables ({@link Inspector}) and how it spells DDL and its
 * errors ({@link SchemaDialect}). Speaks plain JDBC about physical tables; knows nothing of
 * shards.
 */
@NullMarked
package io.shardjdbc.internal.dialect.schema;

import org.jspecify.annotations.NullMarked;
