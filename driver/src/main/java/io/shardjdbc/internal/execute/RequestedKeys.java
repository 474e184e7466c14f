package io.shardjdbc.internal.execute;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The generated keys that the caller asked for: none, the driver's choice, or columns by name or position. */
public record RequestedKeys(boolean wanted, List<String> names, List<Integer> positions) {
    public static final RequestedKeys NONE = new RequestedKeys(false, List.of(), List.of());
    public static final RequestedKeys ALL = new RequestedKeys(true, List.of(), List.of());

    public static RequestedKeys named(String[] names) {
        return new RequestedKeys(true, List.of(names), List.of());
    }

    public static RequestedKeys of(int flag) {
        return flag == Statement.RETURN_GENERATED_KEYS ? ALL : NONE;
    }

    public static RequestedKeys of(String @Nullable [] names) {
        return names == null || names.length == 0 ? NONE : named(names);
    }

    public static RequestedKeys of(int @Nullable [] positions) {
        return positions == null || positions.length == 0
                ? NONE
                : new RequestedKeys(
                        true, List.of(), Arrays.stream(positions).boxed().toList());
    }

    PreparedStatement prepare(Connection connection, String sql) throws SQLException {
        if (!names.isEmpty()) {
            return connection.prepareStatement(sql, names.toArray(String[]::new));
        }
        return positions.isEmpty()
                ? connection.prepareStatement(sql, Statement.RETURN_GENERATED_KEYS)
                : connection.prepareStatement(sql, positionArray());
    }

    boolean execute(Statement statement, String sql) throws SQLException {
        if (!wanted) {
            return statement.execute(sql);
        }
        if (!names.isEmpty()) {
            return statement.execute(sql, names.toArray(String[]::new));
        }
        return positions.isEmpty()
                ? statement.execute(sql, Statement.RETURN_GENERATED_KEYS)
                : statement.execute(sql, positionArray());
    }

    void update(Statement statement, String sql) throws SQLException {
        if (!wanted) {
            statement.executeUpdate(sql);
        } else if (!names.isEmpty()) {
            statement.executeUpdate(sql, names.toArray(String[]::new));
        } else if (positions.isEmpty()) {
            statement.executeUpdate(sql, Statement.RETURN_GENERATED_KEYS);
        } else {
            statement.executeUpdate(sql, positionArray());
        }
    }

    private int[] positionArray() {
        return positions.stream().mapToInt(Integer::intValue).toArray();
    }
}
