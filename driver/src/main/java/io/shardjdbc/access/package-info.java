/**
 * Holds statements to what the configuration allows their user. Start reading at {@link io.shardjdbc.access.Guard}.
 * Uses {@code config} and {@code sql}; never a connection.
 */
@NullMarked
package io.shardjdbc.access;

import org.jspecify.annotations.NullMarked;
