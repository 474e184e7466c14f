/**
 * Holds statements to what the configuration allows their user. Start reading at {@link PrivilegeCheck}.
 * Uses {@code config} and {@code sql}; never a connection.
 */
@NullMarked
package io.shardjdbc.internal.access;

import org.jspecify.annotations.NullMarked;
