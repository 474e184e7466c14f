package io.shardjdbc.rows;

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
        if (value instanceof Long number) {
            // The usual id. MariaDB's driver would try its codecs one by one.
            statement.setLong(index, number);
        } else {
            statement.setObject(
                    index, value instanceof StoredArray array ? array.on(statement.getConnection()) : value);
        }
    }
}
