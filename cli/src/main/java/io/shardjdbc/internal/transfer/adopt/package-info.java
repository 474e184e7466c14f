/** Adoption. {@link Takeover} checks with {@code verify}, and leaves the recording to the catalog. */
@NullMarked
package io.shardjdbc.internal.transfer.adopt;

import org.jspecify.annotations.NullMarked;
