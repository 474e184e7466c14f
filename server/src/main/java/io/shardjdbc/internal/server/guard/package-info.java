/**
 * Keeps a client inside its schema, even if the nodes' account may do anything. All of it works on the driver's tokens:
 *
 * <ol>
 *   <li>{@link CanonicalText} leaves only text that the driver, the node's driver and the node all split alike.
 *   <li>{@link AllowedStatement} accepts known statements, and lists the names that they use.
 *   <li>{@link Confinement} checks those names, and hides what lies outside.
 * </ol>
 *
 * Text that is made from a client's text goes through all three again. Table privileges are the driver's.
 */
@NullMarked
package io.shardjdbc.internal.server.guard;

import org.jspecify.annotations.NullMarked;
