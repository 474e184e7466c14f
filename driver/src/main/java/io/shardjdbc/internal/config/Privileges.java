package io.shardjdbc.internal.config;

import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What one user of the logical database may do.
 *
 * @param allowed on any table that {@code tables} does not list
 * @param tables by name, in any letter case
 */
public record Privileges(String user, boolean readOnly, Set<Operation> allowed, Map<String, Set<Operation>> tables) {
    public static final Privileges ALL = new Privileges("", false, EnumSet.allOf(Operation.class), Map.of());

    /** MySQL's state and code for a command that is denied, which is what applications of MyCat expect. */
    private static final String DENIED = "42000";

    private static final int DENIED_CODE = 1142;

    public Privileges {
        allowed = Set.copyOf(allowed);
        Map<String, Set<Operation>> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        anyCase.putAll(tables);
        tables = Collections.unmodifiableMap(anyCase);
    }

    public boolean allows(Operation operation, String table) {
        return (!readOnly || operation == Operation.SELECT)
                && tables.getOrDefault(table, allowed).contains(operation);
    }

    /** Whether the operation is allowed whatever the table. */
    public boolean allowsEverywhere(Operation operation) {
        return allows(operation, "") && tables.keySet().stream().allMatch(table -> allows(operation, table));
    }

    /** Fails unless the user may do this to the table. */
    public void require(Operation operation, String table) throws SQLException {
        if (!allows(operation, table)) {
            throw denied(operation + " command denied to user '" + user + "' for table '" + table + "'");
        }
    }

    /** Returns the error of a statement that this user may not run. */
    public SQLException denied(String what) {
        return Errors.of(what + (readOnly ? ": the user is read-only" : ""), DENIED, DENIED_CODE);
    }
}
