/**
 * Takes a text to whatever runs it, as {@link HandlerChoice} decides, and takes apart those that hold several statements.
 * Start reading at {@link StatementDispatcher}. May use every package but {@code jdbc} and those above it.
 */
@NullMarked
package io.shardjdbc.internal.dispatch;

import org.jspecify.annotations.NullMarked;
