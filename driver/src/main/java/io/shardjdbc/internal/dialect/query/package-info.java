/**
 * What each database does with a query ({@link Feature}), what its functions are like, and the pieces of SQL that
 * the driver adds to a user's statement ({@link QueryDialect}). Uses only {@code dialect} and {@code error}.
 */
@NullMarked
package io.shardjdbc.internal.dialect.query;

import io.shardjdbc.internal.dialect.Feature;
import org.jspecify.annotations.NullMarked;
