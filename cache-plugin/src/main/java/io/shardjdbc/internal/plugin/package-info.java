/** Chooses the stores for a cluster, and puts Caffeine in front of them. Reaches the driver through {@code spi} alone. */
@NullMarked
package io.shardjdbc.internal.plugin;

import org.jspecify.annotations.NullMarked;
