/**
 * How each database describes its tables ({@link Inspector}), spells DDL ({@link SchemaDialect}) and its errors
 * ({@link SchemaError}), and what only some do ({@link Feature}). Start reading at {@link SchemaDialect}. Speaks
 * plain JDBC about physical tables; knows nothing of shards.
 */
@NullMarked
package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.Feature;
import org.jspecify.annotations.NullMarked;
