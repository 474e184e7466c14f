package io.shardjdbc.internal.sql;

public enum TokenKind {
    /** A keyword or an unquoted name. */
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    /** JDBC's {@code ?}. */
    PARAMETER,
    /** {@code @name}, {@code @@name} or {@code $1}. */
    VARIABLE,
    SYMBOL
}
