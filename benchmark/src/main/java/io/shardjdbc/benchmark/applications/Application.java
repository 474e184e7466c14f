package io.shardjdbc.benchmark.applications;

import io.shardjdbc.benchmark.harness.Sharding;
import java.sql.SQLException;
import java.util.List;

/** A schema with its data and its work. An instance serves one database, and keeps count of what it has done there. */
interface Application {
    int SHARDS = 16;

    Sharding sharding();

    /** For a contender that cannot run the work under {@link #sharding}. */
    default Sharding shardingForRival() {
        return sharding();
    }

    /** Makes and fills the tables. */
    void install(Installer installer) throws SQLException;

    /** Runs after the warm-up, just before the first timed operation. */
    default void beforeTiming(Installer installer) throws SQLException {}

    /** Does one operation and checks its answers. Several threads may be here, each with its own terminal. */
    void operate(Terminal terminal) throws SQLException;

    /** What must hold once all operations have ended. */
    List<Invariant> invariants();

    /** A query of one number, and what it must give. */
    record Invariant(String query, long expected) {
        /** For a {@code FROM} clause that finds the rows which break a rule. */
        static Invariant none(String from) {
            return new Invariant("SELECT COUNT(*) FROM " + from, 0);
        }
    }
}
