/**
 * The statements that an application sends, read from files or from the statistics of its database.
 */
@NullMarked
package io.shardjdbc.internal.advise.workload;

import org.jspecify.annotations.NullMarked;
