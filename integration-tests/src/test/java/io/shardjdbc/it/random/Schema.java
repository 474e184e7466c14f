package io.shardjdbc.it.random;

import io.shardjdbc.it.random.Table.Column;
import io.shardjdbc.testkit.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Random tables and views, the layout over the nodes, and their rows. */
record Schema(Engine engine, int nodes, List<Table> tables, List<Row> rows, List<View> views) {
    record Row(Table table, String values) {}

    private record Rule(Type keyType, String yaml) {}

    /** Whether tables are cached, counted, and offload every column that they can. */
    private static final boolean WITH_REDIS = Boolean.getBoolean("random.redis");

    private static final List<Type> OFFLOADED = List.of(Type.TEXT, Type.BINARY, Type.JSON);
    private static final int TABLES = 5;
    private static final int MOST_ROWS = 14;
    private static final int SOFT_DELETE_PERCENT = Integer.getInteger("random.soft-delete", 10);

    /** No statement makes a row with an id just above this, which a softly deleted one would still occupy. */
    private static final int FIRST_DELETED_ID = 30;

    /** Each has a shard for every value of its type, so that no write fails for want of one. */
    private static final List<Rule> RULES = List.of(
            new Rule(Type.INT, "{type: mod, count: 4}"),
            new Rule(Type.INT, "{type: mod, count: 2}"),
            new Rule(Type.INT, "{type: mod, count: 7}"),
            new Rule(Type.LONG, "{type: mod, count: 4}"),
            new Rule(Type.INT, "{type: range, file: " + Case.RANGES_FILE + ", default: 1}"),
            new Rule(Type.INT, "{type: enum, values: {1: 0, 2: 1, 3: 2}, default: 1}"),
            new Rule(Type.INT, "{type: murmur, count: 3}"),
            new Rule(Type.TEXT, "{type: murmur, count: 4}"),
            new Rule(Type.TEXT, "{type: enum, values: {a: 1, b: 2, emile: 3}, default: 0}"),
            new Rule(Type.DATE, "{type: date, begin: 2024-12-01, days: 31}"),
            new Rule(Type.DATE, "{type: date, begin: 2024-12-01, days: 10, count: 3}"),
            new Rule(Type.DATETIME, "{type: month, begin: 2024-12-01}"),
            new Rule(Type.DATETIME, "{type: hour, per-day: 1}"));

    static Schema random(Engine engine, Dice dice) {
        int nodes = dice.pick(List.of(2, 2, 3, 1));
        Rule common = dice.chance(50) ? RULES.get(0) : dice.pick(RULES);
        String collation = engine.isMySqlFamily() && dice.chance(30) ? " COLLATE utf8mb4_unicode_ci" : "";
        // Rare types are shared between tables, or they would seldom meet in a join or a union.
        List<Type> types = new ArrayList<>(Type.COMMON);
        types.addAll(dice.several(
                "type",
                5,
                5,
                () -> dice.pick(Stream.of(Type.values())
                        .filter(type -> !type.bindable() && type.declaration(engine) != null)
                        .toList())));
        Schema schema = new Schema(engine, nodes, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (int i = 0; i < TABLES; i++) {
            // The first two are co-located and the third is sharded; the others may be anything.
            String unsharded = i < 3 ? null : schema.unshardedLayout(dice);
            String name = schema.name(dice, i, unsharded);
            Table table = schema.table(dice, name, i < 2 ? common : dice.pick(RULES), unsharded, types, collation);
            schema.tables.add(table);
            int count = dice.chance(6) ? dice.below(2) : 5 + dice.below(MOST_ROWS - 4);
            for (int id = 1; id <= count; id++) {
                schema.rows.add(schema.row(dice, table, id));
            }
            for (int deleted = 0; deleted < 4 && table.deletesSoftly(); deleted++) {
                schema.rows.add(schema.row(dice, table, FIRST_DELETED_ID + deleted));
            }
        }
        View.addAll(schema, dice);
        return schema;
    }

    /** The entries of the configuration for these tables. */
    static String config(List<Table> tables) {
        return tables.stream()
                .filter(table -> !table.layout().isEmpty())
                .map(table -> table.name().replaceAll("[`\"]", "") + ": " + table.layout())
                .collect(Collectors.joining(", ", "tables: {", "}"));
    }

    List<String> create(List<Table> wanted) {
        List<String> statements =
                new ArrayList<>(wanted.stream().map(Table::create).toList());
        if (statements.stream().anyMatch(statement -> statement.contains(" level"))) {
            statements.add(0, "CREATE TYPE level AS ENUM ('low', 'mid', 'high')");
        }
        return statements;
    }

    /** Rows that the driver deletes softly are really deleted on the plain database. */
    static List<String> insert(List<Row> rows) {
        List<String> statements = new ArrayList<>();
        for (Table table : rows.stream().map(Row::table).distinct().toList()) {
            statements.add(rows.stream()
                    .filter(row -> row.table().equals(table))
                    .map(Row::values)
                    .collect(Collectors.joining(
                            ", ", "INSERT INTO " + table.name() + " (" + table.columnNames() + ") VALUES ", "")));
            if (table.deletesSoftly()) {
                statements.add("DELETE FROM " + table.name() + " WHERE id >= " + FIRST_DELETED_ID);
            }
        }
        return statements;
    }

    /** Some need quotes, and some are a sharded table's in another schema. */
    private String name(Dice dice, int number, String unsharded) {
        if ("".equals(unsharded) && !engine.isMySqlFamily()) {
            return Case.SECOND_SCHEMA + ".t" + (number - 3);
        }
        String quote = engine.isMySqlFamily() ? "`" : "\"";
        return dice.chance(15) ? quote + "Order" + number + quote : "t" + number;
    }

    private String unshardedLayout(Dice dice) {
        return switch (dice.below(6)) {
            case 0, 1, 2 -> "{broadcast: true}";
            case 3 -> "{node: db" + dice.below(nodes) + "}";
            case 4 -> "";
            default -> null;
        };
    }

    private Table table(Dice dice, String name, Rule rule, String unsharded, List<Type> types, String collation) {
        List<Column> columns = new ArrayList<>();
        String primaryKey = dice.pick("id", "id", "id, k", "k, id", "");
        String drawn = engine.isMySqlFamily() ? " AUTO_INCREMENT" : " GENERATED BY DEFAULT AS IDENTITY";
        columns.add(
                column("id", Type.INT, (primaryKey.startsWith("id") && dice.chance(30) ? drawn : "") + " NOT NULL"));
        String keyDefault = " DEFAULT " + rule.keyType().literals(engine).get(1);
        if (engine.isMySql()) {
            // MySQL takes no typed literal as a default.
            keyDefault = keyDefault.replaceFirst("(DATE|TIMESTAMP) '", "'");
        }
        String keyNulls = primaryKey.contains("k") || dice.chance(50) ? " NOT NULL" : "";
        columns.add(column(
                "k",
                rule.keyType(),
                (rule.keyType() == Type.TEXT ? collation : "") + (dice.chance(30) ? keyDefault : "") + keyNulls));
        columns.add(column("a", Type.INT, dice.chance(30) ? " DEFAULT 5" : ""));
        columns.add(column("s", Type.TEXT, collation));
        if (dice.chance(25)) {
            columns.add(column("u", Type.INT, " UNIQUE"));
        }
        for (Type type : dice.several("column", 2, 5, () -> dice.pick(types))) {
            columns.add(column("c" + columns.size(), type, type == Type.TEXT ? collation : ""));
        }
        Column key = columns.get(rule.keyType() == Type.INT && dice.chance(30) ? 0 : 1);
        String layout = unsharded != null ? unsharded : "{key: " + key.name() + ", rule: " + rule.yaml() + "}";
        if (dice.chance(SOFT_DELETE_PERCENT) && !layout.isEmpty()) {
            layout = layout.replaceFirst("}$", ", soft-delete: {column: gone, deleted: 1}}");
        }
        if (WITH_REDIS && !layout.isEmpty()) {
            List<String> offloaded = columns.stream()
                    .skip(2)
                    .filter(column -> !primaryKey.isEmpty() && OFFLOADED.contains(column.type()))
                    .map(Column::name)
                    .toList();
            String offload = offloaded.isEmpty() ? "" : ", offload: " + offloaded;
            layout = layout.replaceFirst("}$", ", cache: {ttl: 1h}, counters: [a]" + offload + "}");
        }
        return new Table(name, columns, key, primaryKey, layout);
    }

    private Column column(String name, Type type, String more) {
        return new Column(name, type, type.declaration(engine) + more);
    }

    private Row row(Dice dice, Table table, int id) {
        List<String> values = new ArrayList<>();
        for (Column column : table.columns()) {
            if (column.nullable() && dice.chance(20)) {
                values.add("NULL");
            } else if (column.equals(table.id()) || column.unique()) {
                values.add(String.valueOf(column.unique() ? MOST_ROWS - id : id));
            } else {
                values.add(dice.pick(column.type().literals(engine)));
            }
        }
        return new Row(table, "(" + String.join(", ", values) + ")");
    }
}
