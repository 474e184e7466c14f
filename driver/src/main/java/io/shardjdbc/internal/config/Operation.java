package io.shardjdbc.internal.config;

/** What a statement does to a table, as privileges tell it apart. */
public enum Operation {
    INSERT,
    UPDATE,
    SELECT,
    DELETE,
    /** A change of the schema. */
    DDL
}
