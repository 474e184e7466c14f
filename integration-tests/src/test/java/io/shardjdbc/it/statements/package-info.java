/** What statements answer and change across shards, compared with a plain database. */
@NullMarked
package io.shardjdbc.it.statements;

import org.jspecify.annotations.NullMarked;
