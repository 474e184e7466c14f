/** How each database gives up a value and takes it back unchanged, and how it holds rows for one statement. */
@NullMarked
package io.shardjdbc.internal.dialect.staging;

import org.jspecify.annotations.NullMarked;
