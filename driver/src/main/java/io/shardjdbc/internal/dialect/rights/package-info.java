/** Finds out which rights an account has, by statements that change nothing. Speaks plain JDBC on a given connection. */
@NullMarked
package io.shardjdbc.internal.dialect.rights;

import org.jspecify.annotations.NullMarked;
