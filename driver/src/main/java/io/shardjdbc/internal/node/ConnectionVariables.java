package io.shardjdbc.internal.node;

import io.shardjdbc.internal.dialect.transaction.SessionDialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The session variables of one physical connection, and what they were before anyone changed them. */
public final class ConnectionVariables {
    private final Connection connection;
    private final SessionDialect dialect;
    private final @Nullable String schema;
    private final Map<String, String> original = new HashMap<>();

    /**
     * Lacks a variable of {@link #original} whose value is in doubt. Such a one is read before it is written, since the
     * SET may have failed because it cannot be written at all.
     */
    private final Map<String, String> current = new HashMap<>();

    private @Nullable Settings applied = Settings.NONE;
    private long version;

    ConnectionVariables(Connection connection, SessionDialect dialect, @Nullable String schema) {
        this.connection = connection;
        this.dialect = dialect;
        this.schema = schema;
    }

    /** Rises whenever a variable may have changed. */
    long version() {
        return version;
    }

    boolean are(Settings wanted) {
        return Objects.equals(wanted, applied);
    }

    /** Gives the connection these settings and no others. A rollback must not be able to undo this. */
    void apply(Settings wanted) throws SQLException {
        for (String variable : List.copyOf(original.keySet())) {
            if (!current.containsKey(variable)) {
                current.put(variable, read(variable));
            }
        }
        Map<String, String> changes = valuesOf(wanted);
        changes.entrySet().removeAll(current.entrySet());
        applied = null;
        if (!changes.isEmpty()) {
            version++;
            current.keySet().removeAll(changes.keySet());
            dialect.write(connection, changes);
            current.putAll(changes);
        }
        applied = wanted;
    }

    /** Gives the connection these settings until its transaction ends, on a database where that undoes them. */
    void overlay(Settings wanted) throws SQLException {
        Map<String, String> values = valuesOf(wanted);
        for (String variable : List.copyOf(values.keySet())) {
            if (!wanted.values().containsKey(variable) && read(variable).equals(values.get(variable))) {
                values.remove(variable);
            }
        }
        if (!values.isEmpty()) {
            version++;
            dialect.writeInTransaction(connection, values);
        }
    }

    private Map<String, String> valuesOf(Settings wanted) throws SQLException {
        for (String variable : wanted.values().keySet()) {
            if (!original.containsKey(variable)) {
                remember(variable, read(variable));
            }
        }
        Map<String, String> values = new HashMap<>(original);
        values.putAll(wanted.values());
        String variable = dialect.schemaVariable();
        String path = variable == null ? null : wanted.values().get(variable);
        String setIn = wanted.schema();
        if (path != null && setIn != null && schema != null && !setIn.equals(schema)) {
            values.put(variable, dialect.withSchema(path, setIn, schema));
        }
        return values;
    }

    private void remember(String variable, String value) {
        original.put(variable, value);
        current.put(variable, value);
    }

    public String read(String variable) throws SQLException {
        return dialect.read(connection, variable);
    }

    /** What the variable was when the connection was new. Ask before the first statement that changes it. */
    public String original(String variable) throws SQLException {
        String value = original.get(variable);
        return value != null ? value : read(variable);
    }

    /** Has the next settings overwrite these user variables, whatever code has left in them: with NULL, if with nothing else. */
    public void clear(List<String> variables) {
        for (String variable : variables) {
            original.put(variable, "NULL");
            // No literal is empty, so any value differs from this one.
            current.put(variable, "");
            applied = null;
        }
    }

    /** Notes that a statement has changed a variable until the transaction ends. */
    public void overlaid(String variable, String originalValue) {
        version++;
        if (!original.containsKey(variable)) {
            remember(variable, originalValue);
        }
    }

    /** Notes that a statement may have changed a variable, so that it is looked at before the next one. */
    public void touched(String variable, String originalValue) {
        version++;
        original.putIfAbsent(variable, originalValue);
        current.remove(variable);
        applied = null;
    }
}
