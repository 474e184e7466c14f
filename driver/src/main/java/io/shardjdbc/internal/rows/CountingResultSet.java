package io.shardjdbc.internal.rows;

import java.sql.ResultSet;
import java.sql.SQLException;

/** A node's result set that counts the rows which are read from it. */
public abstract class CountingResultSet implements ResultSet {
    private static final Forwarder FORWARDER = Forwarders.load(Forwarder.class);

    private final ResultSet rows;
    private long count;

    interface Forwarder {
        CountingResultSet create(ResultSet rows);
    }

    CountingResultSet(ResultSet rows) {
        this.rows = rows;
    }

    public static CountingResultSet of(ResultSet rows) {
        return FORWARDER.create(rows);
    }

    ResultSet delegate() {
        return rows;
    }

    @Override
    public boolean next() throws SQLException {
        boolean found = rows.next();
        count += found ? 1 : 0;
        return found;
    }

    public long count() {
        return count;
    }
}
