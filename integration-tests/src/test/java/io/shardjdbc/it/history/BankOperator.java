package io.shardjdbc.it.history;

import io.shardjdbc.it.history.Disturbance.ChangeKind;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Changes the schema and the layout. An attempt may be refused or cut short, and is then repeated. */
final class BankOperator {
    /** The codes of MySQL and the states of PostgreSQL for a column or key that is already there, or already gone. */
    private static final Set<String> ALREADY_SO =
            Set.of("1060", "1061", "1091", "42701", "42703", "42704", "42710", "42P07");

    private final Engine engine;
    private final HistoryLog log;
    private final Random random;
    private volatile BankLayout layout = BankLayout.LAYOUTS.get(0);
    private BankLayout target = layout;
    private boolean hasKey;
    private boolean hasColumn;
    private boolean columnFilled;

    BankOperator(Engine engine, HistoryLog log, long seed) {
        this.engine = engine;
        this.log = log;
        random = new Random(seed);
    }

    BankLayout layout() {
        return layout;
    }

    boolean hasKey() {
        return hasKey;
    }

    Observation attempt(ChangeKind change, ClientProcess process, boolean again) {
        try (RelayConnection connection = new RelayConnection(process)) {
            return switch (change) {
                case UNIQUE_KEY -> toggleKey(connection, again);
                case COLUMN -> toggleColumn(connection, again);
                case LAYOUT -> reshard(process);
            };
        }
    }

    private Observation toggleKey(RelayConnection connection, boolean again) {
        String drop = "ALTER TABLE badges DROP " + (engine.isMySqlFamily() ? "INDEX" : "CONSTRAINT") + " one_code";
        Observation change = hasKey
                ? alter(connection, OperationKind.DROP_UNIQUE, drop, again)
                : alter(
                        connection,
                        OperationKind.ADD_UNIQUE,
                        "ALTER TABLE badges ADD CONSTRAINT one_code UNIQUE (code)",
                        again);
        hasKey ^= change.isDone();
        return change;
    }

    /** A process that moved a member without knowing of the column would lose its value. */
    private Observation toggleColumn(RelayConnection connection, boolean again) {
        if (columnFilled) {
            columnFilled = false;
            run(connection, OperationKind.READ_COLUMN, "SELECT id FROM members WHERE extra = id + 1");
        }
        Observation change = hasColumn
                ? alter(connection, OperationKind.DROP_COLUMN, "ALTER TABLE members DROP COLUMN extra", again)
                : alter(connection, OperationKind.ADD_COLUMN, "ALTER TABLE members ADD COLUMN extra BIGINT", again);
        hasColumn ^= change.isDone();
        if (hasColumn && change.isDone()) {
            columnFilled = run(connection, OperationKind.FILL_COLUMN, "UPDATE members SET extra = id + 1")
                    .isDone();
        }
        return change;
    }

    private Observation run(RelayConnection connection, OperationKind kind, String sql) {
        return log.record(kind, 0, 0, connection::failedInDoubt, id -> connection.run(sql));
    }

    private Observation alter(RelayConnection connection, OperationKind kind, String sql, boolean again) {
        return log.record(kind, 0, 0, connection::failedInDoubt, id -> {
            try {
                return connection.run(sql);
            } catch (SQLException e) {
                if (again
                        && ALREADY_SO.contains(
                                engine.isMySqlFamily() ? Integer.toString(e.getErrorCode()) : e.getSQLState())) {
                    return List.of();
                }
                throw e;
            }
        });
    }

    private Observation reshard(ClientProcess process) {
        while (target.equals(layout)) {
            target = BankLayout.LAYOUTS.get(random.nextInt(BankLayout.LAYOUTS.size()));
        }
        String from = process.configuration(layout).toString();
        String to = process.configuration(target).toString();
        return log.record(OperationKind.RESHARD, target.shards(), 0, () -> true, id -> {
            ChildJvm command = process.reshard(from, to);
            if (command.awaitExit() != 0) {
                List<String> lines = command.lines();
                throw new SQLException(
                        String.join(" ", lines.subList(Math.max(0, lines.size() - 2), lines.size())), "reshard");
            }
            layout = target;
            return List.of();
        });
    }
}
