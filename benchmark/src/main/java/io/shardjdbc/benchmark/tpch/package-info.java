/** The TPC-H workload. Its rows and queries come from the artifact {@code io.trino.tpch:tpch} when it runs. */
@NullMarked
package io.shardjdbc.benchmark.tpch;

import org.jspecify.annotations.NullMarked;
