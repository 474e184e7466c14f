/**
 * What every statement needs while it runs. Start reading at {@link StatementRun}, which is one execution; {@link Sql}
 * puts a physical text together and {@link NodeSender} sends it. Uses {@code compile} and all below it, and knows no
 * route. A statement that must run another does so through its {@link Dispatcher}.
 */
@NullMarked
package io.shardjdbc.internal.execute;

import org.jspecify.annotations.NullMarked;
