/**
 * Import, and the loading of a restore. Start reading at {@link Import}. Tables are made through the driver; rows go straight to the shards through
 * {@code bulk}.
 */
@NullMarked
package io.shardjdbc.internal.transfer.load;

import org.jspecify.annotations.NullMarked;
