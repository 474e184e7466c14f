package io.shardjdbc.testkit;

import java.sql.SQLException;
import java.util.List;

/** What a careful administrator sets up, in force for a whole run if the system property {@code test.strict} is true. */
public final class Strict {
    public static final boolean ON = Boolean.getBoolean("test.strict");

    /** The schema of a PostgreSQL database's tables. */
    public static final String SCHEMA = ON ? "shop" : "public";

    private Strict() {}

    /** Whether a lock fails on a row that has changed since the transaction first read. */
    public static boolean isolatesSnapshots(Engine engine) {
        return ON && engine.isMariaDb();
    }

    /** Options for a MariaDB or MySQL server. */
    static List<String> options(Engine engine) {
        if (!ON) {
            return List.of();
        }
        return engine.isMySql()
                ? List.of("--sql-require-primary-key=ON", "--sql-mode=ANSI_QUOTES,TRADITIONAL,ONLY_FULL_GROUP_BY")
                : List.of(
                        "--innodb-force-primary-key=ON",
                        "--innodb-snapshot-isolation=ON",
                        "--sql-mode=ANSI_QUOTES,TRADITIONAL");
    }

    /** On PostgreSQL, tables go into a second schema. */
    static void prepare(Database database) throws SQLException {
        if (ON && database.server().engine() == Engine.POSTGRESQL) {
            database.administer(
                    "CREATE SCHEMA " + SCHEMA,
                    "GRANT USAGE, CREATE ON SCHEMA %s TO %s".formatted(SCHEMA, Server.USER),
                    "ALTER DATABASE %s SET search_path = %s, public".formatted(database.name(), SCHEMA));
        }
    }

    /** On PostgreSQL, gives these tables row security, and all that the application has made so far another owner. */
    public static void handOver(Fixture db, List<String> tables) throws SQLException {
        if (!ON || db.engine() != Engine.POSTGRESQL) {
            return;
        }
        for (String table : tables) {
            Sql.execute(
                    db.sharded(),
                    "ALTER TABLE " + table + " ENABLE ROW LEVEL SECURITY",
                    "CREATE POLICY known ON " + table + " USING (current_user <> 'stranger')");
        }
        db.administer(
                "REASSIGN OWNED BY %s TO %s".formatted(Server.USER, Server.ADMINISTRATOR),
                "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %s TO %s".formatted(SCHEMA, Server.USER),
                "GRANT USAGE, SELECT, UPDATE ON ALL SEQUENCES IN SCHEMA %s TO %s".formatted(SCHEMA, Server.USER));
        db.restartDriver();
    }
}
