/** What offloading needs to know of each database: what a column would hold, and which transactions are open. */
@NullMarked
package io.shardjdbc.internal.dialect.offload;

import org.jspecify.annotations.NullMarked;
