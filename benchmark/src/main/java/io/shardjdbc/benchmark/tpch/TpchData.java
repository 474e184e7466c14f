package io.shardjdbc.benchmark.tpch;

import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Sharding;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Sql;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The tables, with their primary keys and an index on each foreign key. Each is sharded by its first key column. */
final class TpchData {
    static final int NODES = 4;

    /** The primary key, and then the other indexes. */
    private static final Map<String, List<String>> KEYS = Map.of(
            "region", List.of("r_regionkey"),
            "nation", List.of("n_nationkey", "n_regionkey"),
            "supplier", List.of("s_suppkey", "s_nationkey"),
            "customer", List.of("c_custkey", "c_nationkey"),
            "part", List.of("p_partkey"),
            "partsupp", List.of("ps_partkey,ps_suppkey", "ps_suppkey"),
            "orders", List.of("o_orderkey", "o_custkey"),
            "lineitem", List.of("l_orderkey,l_linenumber", "l_partkey,l_suppkey", "l_suppkey"));

    private TpchData() {}

    static Sharding sharding() {
        Map<String, String> shardKeys = KEYS.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, keys -> keys.getValue().get(0).split(",", -1)[0]));
        return new Sharding(NODES, shardKeys, List.of("orders,lineitem", "part,partsupp"));
    }

    static void load(Engine engine, double scale, List<Connection> databases) throws SQLException {
        for (TpchTable<?> table : TpchTable.getTables()) {
            load(engine, scale, databases, table);
        }
    }

    private static <E extends TpchEntity> void load(
            Engine engine, double scale, List<Connection> databases, TpchTable<E> table) throws SQLException {
        String name = table.getTableName();
        List<String> keys = KEYS.getOrDefault(name, List.of());
        String columns = table.getColumns().stream()
                .map(column -> column.getColumnName() + " " + type(column) + " NOT NULL")
                .collect(Collectors.joining(", "));
        List<E> rows = new ArrayList<>();
        table.createGenerator(scale, 1, 1).forEach(rows::add);
        for (Connection database : databases) {
            Sql.execute(database, "CREATE TABLE %s (%s, PRIMARY KEY (%s))".formatted(name, columns, keys.get(0)));
            for (int i = 1; i < keys.size(); i++) {
                Sql.execute(database, "CREATE INDEX %1$s_by_%2$d ON %1$s (%3$s)".formatted(name, i, keys.get(i)));
            }
            Jdbc.load(
                    engine,
                    database,
                    name,
                    rows.size(),
                    number -> table.getColumns().stream()
                            .map(column -> value(column, rows.get(number - 1)))
                            .toList());
        }
    }

    private static String type(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER, INTEGER -> "INT";
            case DATE -> "DATE";
            case DOUBLE -> "DECIMAL(15, 2)";
            case VARCHAR -> "VARCHAR(" + column.getType().getPrecision().orElseThrow() + ")";
        };
    }

    private static <E extends TpchEntity> Object value(TpchColumn<E> column, E row) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> column.getIdentifier(row);
            case INTEGER -> column.getInteger(row);
            case DATE -> LocalDate.ofEpochDay(column.getDate(row));
            case DOUBLE -> BigDecimal.valueOf(Math.round(100 * column.getDouble(row)), 2);
            case VARCHAR -> column.getString(row);
        };
    }
}
