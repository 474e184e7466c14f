package io.shardjdbc.internal.dispatch;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.shardjdbc.RouteFile;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.dialect.query.Functions;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.plan.Gather;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.Planner;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.internal.plan.bind.Schema;
import io.shardjdbc.internal.sql.Shorthands;
import io.shardjdbc.internal.sql.Syntaxes;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Pins what the planner chooses for a statement that needs several shards, in the dialects that have no server in
 * memory. The tables are described by H2, so a choice that depends on a dialect's column types cannot be pinned here.
 */
class DialectPlansTest {
    private static Cluster cluster;
    private static StatementDispatcher dispatcher;

    private record Tables(Functions functions) implements Schema {
        @Override
        public @Nullable Table table(List<String> qualifier, String name) throws SQLException {
            return cluster.catalog().isManaged(name) ? cluster.catalog().table(name, dispatcher.session()) : null;
        }

        @Override
        public FunctionKind function(String name) {
            return Objects.requireNonNullElse(functions.known(name), FunctionKind.UNPROVEN);
        }
    }

    @BeforeAll
    static void createTables() throws Exception {
        String config = Files.readString(RouteFile.resource("shard.yaml")).replace("mem:routes", "mem:dialects");
        cluster = Cluster.open(ConfigLoader.fromYaml(config), null, null);
        dispatcher = new StatementDispatcher(cluster);
        for (String sql : Files.readAllLines(RouteFile.resource("schema.sql"))) {
            dispatcher.execute(sql, Options.DEFAULT).close();
        }
    }

    @AfterAll
    static void close() throws SQLException {
        dispatcher.close();
        cluster.close();
    }

    @TestFactory
    Stream<DynamicTest> statementsKeepTheirPlans() {
        return Stream.of(Dialect.MYSQL, Dialect.MARIADB, Dialect.POSTGRESQL).map(dialect -> {
            String file = "dialects/" + dialect.name().toLowerCase(Locale.ROOT) + ".txt";
            return dynamicTest(
                    file, () -> RouteFile.check(RouteFile.resource(file), sql -> List.of(choice(dialect, sql))));
        });
    }

    private static String choice(Dialect dialect, String sql) throws SQLException {
        Tokens tokens = Shorthands.expand(Tokens.of(sql, Syntaxes.defaults(dialect)));
        try {
            return choice(
                    Planner.plan(tokens, tokens.parsed().outline(), new Tables(new Functions(dialect)), () -> {}));
        } catch (UnreadableException e) {
            return "unreadable " + e.getMessage();
        }
    }

    private static String choice(Plan plan) {
        if (plan instanceof Plan.Read read) {
            if (read.merge() != null) {
                return read.merge().totals().isEmpty() ? "merge" : "totals";
            }
            return staged(read.gather().finishes() ? "finish" : "gather", read.gather());
        }
        if (plan instanceof Modification change) {
            if (change.scatter() != null) {
                return change.watch() == null ? "scatter" : "lock, scatter";
            }
            return staged(change.inPlace() ? "gather" : "scratch", change.general());
        }
        if (plan instanceof Insertion insert) {
            return switch (insert.conflicts()) {
                case FAIL -> "insert";
                case ON_SHARD -> "upsert on the row's shard";
                case STAGED -> "upsert on a scratch copy";
            };
        }
        return "invalid";
    }

    private static String staged(String way, Gather gather) {
        return gather.refusal() != null
                ? "refused across shards: " + gather.refusal()
                : way + " " + gather.stages().stream().map(Stage::tableNames).toList();
    }
}
