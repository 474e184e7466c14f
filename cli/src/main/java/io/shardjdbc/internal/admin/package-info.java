/**
 * Looks after a cluster: {@link MaintenancePass} here, {@code check} and {@code status} below. Uses {@code tool} and the
 * driver; knows no command line and no terminal.
 */
@NullMarked
package io.shardjdbc.internal.admin;

import org.jspecify.annotations.NullMarked;
