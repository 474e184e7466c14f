/** The server's commands, which start and stop its process. Start reading at {@link ServerCommand}. */
@NullMarked
package io.shardjdbc.internal.cli.server;

import org.jspecify.annotations.NullMarked;
