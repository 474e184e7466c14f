package io.shardjdbc.internal.dialect.schema;

import java.util.List;

/** Whether a constraint's check can wait for the commit, and whether it does unless it is told otherwise. */
public enum Deferral {
    NOT_DEFERRABLE(""),
    INITIALLY_IMMEDIATE("DEFERRABLE"),
    INITIALLY_DEFERRED("DEFERRABLE INITIALLY DEFERRED");

    private final String sql;

    Deferral(String sql) {
        this.sql = sql;
    }

    /** From a constraint's options, each in upper case, as {@code INITIALLY DEFERRED} */
    public static Deferral of(List<String> options) {
        if (options.contains("INITIALLY DEFERRED")) {
            return INITIALLY_DEFERRED;
        }
        return options.contains("DEFERRABLE") ? INITIALLY_IMMEDIATE : NOT_DEFERRABLE;
    }

    /** Empty for the default. */
    public String sql() {
        return sql;
    }
}
