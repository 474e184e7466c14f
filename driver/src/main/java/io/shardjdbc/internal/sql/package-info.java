/**
 * Reads SQL text. {@link Tokens} is the lexer's output; everything else points into it by token
 * index, so that what reaches a node is the user's own text with names spliced in. Uses {@code dialect}; no I/O.
 */
@NullMarked
package io.shardjdbc.internal.sql;

import org.jspecify.annotations.NullMarked;
