/** Takes a text to whatever runs it. Start reading at {@link StatementDispatcher}. */
@NullMarked
package io.shardjdbc.internal.dispatch;

import org.jspecify.annotations.NullMarked;
