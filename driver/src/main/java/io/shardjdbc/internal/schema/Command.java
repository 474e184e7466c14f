package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.schema.SchemaChanges.Step;
import java.sql.SQLException;
import java.util.List;

/** One statement that has been read and is ready to run. */
interface Command {

    /** The tables that it changes. They are locked before it runs. */
    List<TableLayout> tables();

    /** Its main physical statements. Changes nothing. */
    List<Step> steps(Databases databases) throws SQLException;

    void run(RunningDdl change) throws SQLException;

    /** Whether the database refuses it inside a transaction. */
    default boolean needsAutocommit() {
        return false;
    }
}
