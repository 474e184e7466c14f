/** The commands check, status and maintain. They parse options, call {@code internal.admin}, and print. */
@NullMarked
package io.shardjdbc.internal.cli.admin;

import org.jspecify.annotations.NullMarked;
