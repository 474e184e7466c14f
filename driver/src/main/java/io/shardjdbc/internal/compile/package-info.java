/**
 * Takes a text to its cached plan. Start reading at {@code StatementCompiler}. Uses {@code plan} and {@code policy},
 * and a session only to read the catalog; it runs no statement of the user's.
 */
@NullMarked
package io.shardjdbc.internal.compile;

import org.jspecify.annotations.NullMarked;
