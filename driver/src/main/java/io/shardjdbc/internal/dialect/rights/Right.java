package io.shardjdbc.internal.dialect.rights;

import org.jspecify.annotations.Nullable;

/**
 * A right on a database, and a statement that needs it.
 *
 * @param name as GRANT spells it
 * @param trial fails, if only after the server has checked the right, or makes nothing that outlasts its connection;
 *     %1$s is a name that nothing has. Null if there is no such statement, so that the grants must be read.
 */
public record Right(String name, NeededFor use, @Nullable String trial) {
    /** What the right is needed for. */
    public enum NeededFor {
        TEMPORARY_TABLES,
        /** Whoever has one of these is meant to change the schema. */
        TABLES,
        /** Needed too by whoever changes the schema. */
        PARTS_OF_TABLES,
        /** Only by the application's own statements of that kind. */
        OWN_STATEMENTS
    }
}
