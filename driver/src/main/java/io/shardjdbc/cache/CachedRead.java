package io.shardjdbc.cache;

import io.shardjdbc.rows.Binding;
import java.util.List;

/**
 * A read that takes no locks, and whose result depends only on these parts, the session's settings and the tables.
 *
 * @param variant whatever else shapes the result, such as a limit on its rows
 */
public record CachedRead(String sql, List<Binding> parameters, String variant, List<TableKeys> tables) {}
