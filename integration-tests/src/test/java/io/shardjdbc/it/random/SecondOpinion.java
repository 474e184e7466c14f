package io.shardjdbc.it.random;

import io.shardjdbc.it.differential.Step;
import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Asks the plain database again, under other plans. Its optimizer has faults of its own, so now and then it gives two
 * answers to one query over the same rows. Then it cannot say which is right.
 */
final class SecondOpinion {
    private SecondOpinion() {}

    /** Whether the plain database gives the driver's answer under some plan. */
    static boolean sidesWithDriver(Fixture db, List<Table> tables, Step query, boolean bind) throws SQLException {
        Answer driver = query.run(db.sharded(), bind);
        if (driver.failure() != null) {
            return false;
        }
        List<Table> inFirstSchema =
                tables.stream().filter(table -> !table.name().contains(".")).toList();
        for (List<String> setup : otherPlans(db.engine(), inFirstSchema)) {
            try (Connection plain = DriverManager.getConnection(db.plainUrl(), Server.USER, Server.PASSWORD)) {
                Sql.execute(plain, setup.toArray(String[]::new));
                if (driver.differenceFrom(query.run(plain, bind)).isEmpty()) {
                    return true;
                }
            }
        }
        return false;
    }

    private static List<List<String>> otherPlans(Engine engine, List<Table> tables) {
        if (engine == Engine.H2) {
            return List.of(copiesInSchema(tables, false), copiesInSchema(tables, true));
        }
        // A temporary table hides the real one, and has none of its keys.
        List<String> withoutKeys = tables.stream()
                .map(table -> "CREATE TEMPORARY TABLE %1$s AS SELECT * FROM %1$s".formatted(table.name()))
                .toList();
        List<List<String>> plans = new ArrayList<>(List.of(withoutKeys));
        List<String> switches = engine.isMySqlFamily()
                ? List.of(
                        "optimizer_switch = 'materialization=off,semijoin=off'",
                        "optimizer_switch = '%s=off'"
                                .formatted(engine.isMySql() ? "derived_condition_pushdown" : "in_to_exists"),
                        "optimizer_switch = 'derived_merge=off'",
                        engine.isMySql() ? "optimizer_switch = 'block_nested_loop=off'" : "join_cache_level = 0")
                : List.of("enable_hashagg = off", "enable_sort = off", "enable_hashjoin = off");
        switches.forEach(setting -> plans.add(List.of("SET " + setting)));
        return plans;
    }

    /** H2 has no switches, so it gets tables with no index, or with one on every column. */
    private static List<String> copiesInSchema(List<Table> tables, boolean indexed) {
        List<String> setup = new ArrayList<>(
                List.of("DROP SCHEMA IF EXISTS copies CASCADE", "CREATE SCHEMA copies", "SET SCHEMA copies"));
        for (Table table : tables) {
            setup.add("CREATE TABLE %1$s AS SELECT * FROM public.%1$s".formatted(table.name()));
            table.columns().stream()
                    .filter(column -> indexed && column.type() != Type.JSON)
                    .forEach(column -> setup.add("CREATE INDEX ON %s (%s)".formatted(table.name(), column.name())));
        }
        return setup;
    }
}
