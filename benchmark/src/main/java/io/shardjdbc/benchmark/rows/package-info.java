/** The workloads that run on real servers. They use the driver as an application does, through JDBC. */
@NullMarked
package io.shardjdbc.benchmark.rows;

import org.jspecify.annotations.NullMarked;
