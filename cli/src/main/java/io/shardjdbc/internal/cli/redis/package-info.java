/** The commands that move data between the database and Redis. */
@NullMarked
package io.shardjdbc.internal.cli.redis;

import org.jspecify.annotations.NullMarked;
