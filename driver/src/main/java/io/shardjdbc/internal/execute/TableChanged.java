package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.error.SqlState;
import java.sql.SQLException;

/** A table's keys or columns changed after a write was planned. Nothing of the write remains, so it can start again. */
public final class TableChanged extends SQLException {
    private static final long serialVersionUID = 1;

    TableChanged(Table table) {
        super("The definition of " + table + " changed while this statement ran. Run it again.", SqlState.REFUSED);
    }
}
