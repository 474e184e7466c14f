/**
 * How each database describes its tables ({@link io.shardjdbc.dialect.schema.Inspector}) and how it spells DDL and its
 * errors ({@link io.shardjdbc.dialect.schema.SchemaDialect}). Speaks plain JDBC about physical tables; knows nothing of
 * shards.
 */
@NullMarked
package io.shardjdbc.dialect.schema;

import org.jspecify.annotations.NullMarked;
