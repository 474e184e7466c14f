/** How each database judges a write, where the driver turns one into other statements. Start at {@link WriteDialect}. */
@NullMarked
package io.shardjdbc.internal.dialect.write;

import org.jspecify.annotations.NullMarked;
