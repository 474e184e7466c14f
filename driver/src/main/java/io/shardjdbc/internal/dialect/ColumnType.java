package io.shardjdbc.internal.dialect;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A column's type, exact enough to declare another column that holds and compares values in the same way.
 *
 * @param sql the type as DDL spells it, without character set or collation
 * @param length characters of a text, bytes of a binary or an integer, digits of a decimal; 0 if unbounded
 * @param scale decimal places, or digits of a second; -1 if unbounded
 * @param collation ready to follow COLLATE; on PostgreSQL, null for the default one
 */
public record ColumnType(
        Kind kind,
        String sql,
        long length,
        int scale,
        boolean unsigned,
        @Nullable String charset,
        @Nullable String collation) {

    public enum Kind {
        INTEGER,
        DECIMAL,
        /** Single precision. */
        FLOAT,
        DOUBLE,
        BOOLEAN,
        TEXT,
        BINARY,
        DATE,
        TIME,
        /** A date and time with no zone. */
        DATETIME,
        /** A moment, shown in the session's zone: {@code timestamptz}, or MySQL's {@code TIMESTAMP}. */
        INSTANT,
        UUID,
        ENUM,
        JSON,
        BIT,
        OTHER;

        /** False for the kinds of which some cannot be compared, and so not grouped by. */
        public boolean hasEquality() {
            return this != JSON && this != OTHER;
        }

        /** Whether values name a day. */
        public boolean isDated() {
            return this == DATE || this == DATETIME || this == INSTANT;
        }
    }

    /** Whether a value may take more than a few kilobytes. */
    public boolean isUnbounded() {
        return kind == Kind.JSON
                || kind == Kind.OTHER
                || ((kind == Kind.TEXT || kind == Kind.BINARY) && (length == 0 || length > 2048));
    }

    /** Whether it is a MySQL number whose text is padded with zeros, which an expression or a union takes off. */
    public boolean isZeroFilled() {
        return unsigned && sql.toLowerCase(Locale.ROOT).contains("zerofill");
    }

    public String declaration() {
        // MariaDB's JSON is a text with a check, without which its functions take the values for strings.
        if (kind == Kind.JSON && sql.equalsIgnoreCase("longtext")) {
            return "utf8mb4".equals(charset) ? "JSON COLLATE " + collation : "JSON";
        }
        return sql
                + (charset == null ? "" : " CHARACTER SET " + charset)
                + (collation == null ? "" : " COLLATE " + collation);
    }
}
