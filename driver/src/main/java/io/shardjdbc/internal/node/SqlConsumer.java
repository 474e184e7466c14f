package io.shardjdbc.internal.node;

import java.sql.SQLException;

/** A consumer that may fail as JDBC does. */
@FunctionalInterface
public interface SqlConsumer<A> {
    void accept(A argument) throws SQLException;
}
