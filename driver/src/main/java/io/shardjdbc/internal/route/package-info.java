/** Finds where one execution's rows are. Start reading at {@link Router}. */
@NullMarked
package io.shardjdbc.internal.route;

import org.jspecify.annotations.NullMarked;
