/**
 * Reads SQL text. {@link io.shardjdbc.sql.Tokens} is the lexer's output; everything else points into it by token
 * index, so that what reaches a node is the user's own text with names spliced in. Uses {@code dialect}; no I/O.
 */
@NullMarked
package io.shardjdbc.sql;

import org.jspecify.annotations.NullMarked;
