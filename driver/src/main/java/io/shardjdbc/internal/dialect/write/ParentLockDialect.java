package io.shardjdbc.internal.dialect.write;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.error.Each;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How to share-lock many rows by a unique key in one request, whatever the optimizer believes of the table. */
public record ParentLockDialect(Dialect dialect) {
    /** A query with its parameters, all of which are texts. */
    public record ListQuery(String sql, List<String> parameters) {}

    /** What goes around a locking query to make it a term of a union; null if it cannot be one. */
    public QueryDialect.@Nullable Cast inUnion() {
        return switch (dialect) {
            case MYSQL, MARIADB -> new QueryDialect.Cast("(", ")");
            case POSTGRESQL -> new QueryDialect.Cast("SELECT * FROM (", ") shard_locked");
            case H2 -> null;
        };
    }

    /** Whether {@link #byIntegers} can find rows by such a key. MySQL needs its index by name, which only a primary key is sure to have. */
    public boolean takesIntegers(boolean primary) {
        return dialect == Dialect.POSTGRESQL || (dialect.isMySqlFamily() && primary);
    }

    /**
     * Probes the key's index once for each of the keys, which are parameters and so cost no parsing or planning.
     *
     * @param columns quoted, in the order of each key's values
     */
    public ListQuery byIntegers(String selectList, String table, List<String> columns, List<List<Object>> keys) {
        List<Integer> each = IntStream.range(0, columns.size()).boxed().toList();
        String match = Each.join(each, " AND ", i -> columns.get(i) + " = shard_k" + i);
        QueryDialect words = new QueryDialect(dialect);
        if (dialect.isMySqlFamily()) {
            String fields = Each.join(each, ", ", i -> "shard_k" + i + " BIGINT PATH '$[" + i + "]'");
            return new ListQuery(
                    "SELECT " + selectList + " FROM JSON_TABLE(?, '$[*]' COLUMNS (" + fields
                            + ")) shard_keys STRAIGHT_JOIN " + table + " shard_rows" + words.throughPrimaryKey()
                            + " ON " + match
                            // MySQL rejects a lock that covers the JSON_TABLE too.
                            + (dialect == Dialect.MYSQL ? " FOR SHARE OF shard_rows" : words.shareLock()),
                    List.of(keys.toString()));
        }
        // The subqueries hide the arrays, so that one plan serves all.
        String arrays = Each.join(each, ", ", i -> "(SELECT CAST(? AS bigint[]))");
        return new ListQuery(
                "SELECT shard_rows.* FROM unnest(" + arrays + ") shard_keys ("
                        + Each.join(each, ", ", i -> "shard_k" + i)
                        + "), LATERAL (SELECT " + selectList + " FROM " + table + " WHERE " + match + words.shareLock()
                        + ") shard_rows",
                Each.map(each, i -> "{" + Each.join(keys, ",", key -> key.get(i).toString()) + "}"));
    }
}
