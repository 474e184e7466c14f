/** What a custom {@link Rule} implements and is given. */
@NullMarked
package io.shardjdbc.rules;

import org.jspecify.annotations.NullMarked;
