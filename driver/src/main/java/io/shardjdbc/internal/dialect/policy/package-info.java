/** How an expression makes its statement fail on each database. Builds text only. */
@NullMarked
package io.shardjdbc.internal.dialect.policy;

import org.jspecify.annotations.NullMarked;
