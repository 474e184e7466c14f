/** Times contenders against each other and owns the servers. Knows no particular workload. */
@NullMarked
package io.shardjdbc.benchmark.harness;

import org.jspecify.annotations.NullMarked;
