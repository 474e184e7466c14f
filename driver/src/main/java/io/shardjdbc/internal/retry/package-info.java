/**
 * Remedies for repeated requests: once-only writes and transactions, form tokens and named locks. Start reading at
 * {@link Retries}. Uses {@code session}, {@code node} and {@code rows}; knows nothing of tables or plans.
 */
@NullMarked
package io.shardjdbc.internal.retry;

import org.jspecify.annotations.NullMarked;
