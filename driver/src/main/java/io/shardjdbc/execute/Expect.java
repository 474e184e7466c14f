package io.shardjdbc.execute;

/** What the caller wants of a statement: {@code execute}, {@code executeQuery} or {@code executeUpdate}. */
public enum Expect {
    ANY,
    ROWS,
    COUNT
}
