package io.shardjdbc.plan;

import io.shardjdbc.plan.bind.Source;
import java.util.List;

/**
 * Tables that are read together, once per shard number.
 *
 * @param drivers the sharded tables that every row comes from, so that a shard is needed only if all of them need it;
 *     empty for a single table that is not sharded
 */
public record Slice(List<Source> tables, List<Source> drivers) {}
