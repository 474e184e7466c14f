/**
 * The SQL with which whole tables are listed, read and written, beneath the driver. Start reading at
 * {@link BulkDialect}. Speaks plain JDBC on a given connection; of the other dialects it uses {@code schema}.
 */
@NullMarked
package io.shardjdbc.internal.dialect.bulk;

import org.jspecify.annotations.NullMarked;
