/** The SQL shell. Start reading at {@link SqlCommand}. Runs statements as an application does, through JDBC. */
@NullMarked
package io.shardjdbc.internal.cli.sql;

import org.jspecify.annotations.NullMarked;
