/**
 * Where the nodes' JDBC drivers differ in what an application can observe. Start at {@link NodeDriver}. Speaks plain
 * JDBC on a connection that it is given.
 */
@NullMarked
package io.shardjdbc.internal.dialect.driver;

import org.jspecify.annotations.NullMarked;
