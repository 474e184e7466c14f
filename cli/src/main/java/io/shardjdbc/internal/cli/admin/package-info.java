/** The commands check, status, maintain and convert. They parse options, call {@code internal.admin} or the configuration, and print. */
@NullMarked
package io.shardjdbc.internal.cli.admin;

import org.jspecify.annotations.NullMarked;
