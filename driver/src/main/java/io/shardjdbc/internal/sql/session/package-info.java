/**
 * Reads transaction and session statements, and finds what other statements leave on their connection. Start reading at
 * {@link SessionCommand}. Uses {@code sql} and {@code dialect}; carrying them out is the job of {@code session}.
 */
@NullMarked
package io.shardjdbc.internal.sql.session;

import org.jspecify.annotations.NullMarked;
