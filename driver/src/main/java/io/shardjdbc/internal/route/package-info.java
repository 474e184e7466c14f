/**
 * Chooses each execution's {@code Route}, and runs or prints it. Start reading at {@link RouteRunner}. Uses
 * {@code locate} and all of {@code execute}.
 */
@NullMarked
package io.shardjdbc.internal.route;

import org.jspecify.annotations.NullMarked;
