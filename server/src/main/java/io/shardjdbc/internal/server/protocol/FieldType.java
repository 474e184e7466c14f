package io.shardjdbc.internal.server.protocol;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The types of columns and parameters. */
public enum FieldType {
    TINY(1, 1, "TINYINT BOOLEAN"),
    SHORT(2, 2, "SMALLINT"),
    LONG(3, 4, "INT INTEGER"),
    FLOAT(4, 0, "FLOAT"),
    DOUBLE(5, 0, "DOUBLE"),
    NULL(6, 0, "NULL"),
    TIMESTAMP(7, 0, "TIMESTAMP"),
    LONGLONG(8, 8, "BIGINT"),
    INT24(9, 4, "MEDIUMINT"),
    DATE(10, 0, "DATE"),
    TIME(11, 0, "TIME"),
    DATETIME(12, 0, "DATETIME"),
    YEAR(13, 2, "YEAR"),
    BIT(16, 0, "BIT"),
    JSON(245, 0, "JSON"),
    DECIMAL(246, 0, "DECIMAL"),
    TINY_BLOB(249, 0, ""),
    MEDIUM_BLOB(250, 0, ""),
    LONG_BLOB(251, 0, ""),
    BLOB(252, 0, "TINYBLOB BLOB MEDIUMBLOB LONGBLOB TINYTEXT TEXT MEDIUMTEXT LONGTEXT"),
    VAR_STRING(253, 0, "VARCHAR VARBINARY"),
    STRING(254, 0, "CHAR BINARY ENUM SET UUID"),
    GEOMETRY(255, 0, "GEOMETRY POINT LINESTRING POLYGON MULTIPOINT MULTILINESTRING MULTIPOLYGON GEOMETRYCOLLECTION");

    private static final FieldType[] BY_CODE = new FieldType[256];
    private static final Map<String, FieldType> BY_NAME = new HashMap<>();

    static {
        Arrays.fill(BY_CODE, VAR_STRING);
        BY_CODE[0] = DECIMAL;
        for (FieldType type : values()) {
            BY_CODE[type.code] = type;
            for (String name : type.sqlNames.split(" ", -1)) {
                BY_NAME.put(name, type);
            }
        }
    }

    final int code;

    /** In the binary protocol, for integers; otherwise 0. */
    final int width;

    private final String sqlNames;

    FieldType(int code, int width, String sqlNames) {
        this.code = code;
        this.width = width;
        this.sqlNames = sqlNames;
    }

    /** The types that are not listed are sent as strings. */
    static FieldType of(int code) {
        return BY_CODE[code];
    }

    static FieldType named(String sqlName) {
        return BY_NAME.getOrDefault(sqlName, VAR_STRING);
    }

    boolean isBlob() {
        return code >= TINY_BLOB.code && code <= BLOB.code;
    }

    /** Whether a value is characters or bytes, rather than the spelling of a number or a time. */
    boolean isString() {
        return code >= TINY_BLOB.code;
    }
}
