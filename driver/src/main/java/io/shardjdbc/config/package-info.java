/** Configures a cluster in code. Start at {@link ClusterBuilder}. */
@NullMarked
package io.shardjdbc.config;

import org.jspecify.annotations.NullMarked;
