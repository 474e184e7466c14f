package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.error.SqlState;
import java.sql.SQLException;

/** A table changed after a statement was planned. Nothing of the statement remains, so it can start again. */
public final class TableChanged extends SQLException {
    private static final long serialVersionUID = 1;

    TableChanged(String table) {
        super("The definition of " + table + " changed while this statement ran. Run it again.", SqlState.REFUSED);
    }
}
