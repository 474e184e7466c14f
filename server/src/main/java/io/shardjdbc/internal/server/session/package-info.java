/**
 * Runs one client's statements: through {@code guard}, and then through the driver, which alone plans and routes.
 * Start reading at {@link ClientStatements}.
 */
@NullMarked
package io.shardjdbc.internal.server.session;

import org.jspecify.annotations.NullMarked;
