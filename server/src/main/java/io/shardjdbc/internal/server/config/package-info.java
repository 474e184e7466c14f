/**
 * What a server serves, and to whom. Start reading at {@link ServerConfig}.
 * Uses the driver's configuration and opens its clusters; knows no client.
 */
@NullMarked
package io.shardjdbc.internal.server.config;

import org.jspecify.annotations.NullMarked;
