/** Puts tables back into service after a node has lost commits. Start reading at {@link Repair}. */
@NullMarked
package io.shardjdbc.internal.transfer.repair;

import org.jspecify.annotations.NullMarked;
