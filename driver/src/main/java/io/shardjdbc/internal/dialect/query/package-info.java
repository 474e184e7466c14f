/** What each database's functions are like, and the pieces of SQL that the driver adds to a user's statement. */
@NullMarked
package io.shardjdbc.internal.dialect.query;

import org.jspecify.annotations.NullMarked;
