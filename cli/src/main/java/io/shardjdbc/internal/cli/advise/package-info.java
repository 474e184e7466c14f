/**
 * The advise command.
 */
@NullMarked
package io.shardjdbc.internal.cli.advise;

import org.jspecify.annotations.NullMarked;
