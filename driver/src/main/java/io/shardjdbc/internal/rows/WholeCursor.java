package io.shardjdbc.internal.rows;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;

record WholeCursor(ResultSet whole) implements Cursor {
    @Override
    public boolean next() throws SQLException {
        return whole.next();
    }

    @Override
    public ResultSet row() {
        return whole;
    }

    @Override
    public ResultSetMetaData columns() throws SQLException {
        return whole.getMetaData();
    }

    @Override
    public void close() throws SQLException {
        whole.close();
    }
}
