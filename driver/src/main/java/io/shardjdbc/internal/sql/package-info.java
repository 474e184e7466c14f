/**
 * Reads SQL text. Start reading at {@link ParsedStatement}, which gives a text's kind, {@link Outline} and tables.
 * {@link Tokens} is the lexer's output, and grammars read it through a {@link TokenCursor}. Everything points into it by
 * token index, so that what reaches a node is the user's own text with names spliced in. Uses {@code dialect}; no I/O.
 */
@NullMarked
package io.shardjdbc.internal.sql;

import org.jspecify.annotations.NullMarked;
