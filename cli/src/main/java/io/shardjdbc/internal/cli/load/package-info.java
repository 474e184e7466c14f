/**
 * The {@code import} command. Tables are made through the driver; rows go straight to the shards through {@code bulk}.
 */
@NullMarked
package io.shardjdbc.internal.cli.load;

import org.jspecify.annotations.NullMarked;
