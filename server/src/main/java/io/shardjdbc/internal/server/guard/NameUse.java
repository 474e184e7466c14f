package io.shardjdbc.internal.server.guard;

import io.shardjdbc.internal.sql.Span;

/** A name, with any qualifier, through which a statement could reach something. */
record NameUse(NameRole role, Span path) {
    enum NameRole {
        /** Or a view. */
        TABLE,
        SEQUENCE,
        FUNCTION,
        NEW_FUNCTION,
        /** A procedure, or a stored function that is not being called or created. */
        ROUTINE,
        /** One that is not being created. */
        TRIGGER,
        /** Whatever else a definition qualifies. */
        OBJECT,
        /** With its table and its database. */
        COLUMN,
        /** With the FROM or IN before it. */
        DATABASE,
        /** What a SET in a routine assigns. */
        LOCAL_VARIABLE
    }

    /** The token that names a database, or -1. */
    int database() {
        return role == NameRole.DATABASE ? path.last() : path.size() > 1 ? path.from() : -1;
    }
}
