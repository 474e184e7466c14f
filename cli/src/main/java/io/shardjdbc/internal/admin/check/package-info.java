/** Compares a configuration with the live nodes. Start reading at {@link ClusterCheck}. Changes no table of the user's. */
@NullMarked
package io.shardjdbc.internal.admin.check;

import org.jspecify.annotations.NullMarked;
