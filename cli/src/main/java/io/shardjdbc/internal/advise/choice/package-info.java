/**
 * Decides where each table goes. Start reading at {@link Placements}. No I/O.
 */
@NullMarked
package io.shardjdbc.internal.advise.choice;

import org.jspecify.annotations.NullMarked;
