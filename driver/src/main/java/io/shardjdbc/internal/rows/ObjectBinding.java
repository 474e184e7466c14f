package io.shardjdbc.internal.rows;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

record ObjectBinding(@Nullable Object value) implements Binding {
    @Override
    public boolean plain() {
        return true;
    }

    @Override
    public void bind(PreparedStatement statement, int index) throws SQLException {
        // For setObject, MariaDB's driver asks some thirty codecs in turn.
        if (value instanceof Long number) {
            statement.setLong(index, number);
        } else {
            statement.setObject(
                    index, value instanceof StoredArray array ? array.on(statement.getConnection()) : value);
        }
    }
}
