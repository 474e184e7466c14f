/**
 * The real databases: their pools, their replicas and whether they are up. Start reading at {@link Nodes}. Uses {@code
 * config} and {@code dialect}; knows nothing of tables or transactions.
 */
@NullMarked
package io.shardjdbc.internal.node;

import org.jspecify.annotations.NullMarked;
