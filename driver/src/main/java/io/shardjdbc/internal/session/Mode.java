package io.shardjdbc.internal.session;

import io.shardjdbc.internal.node.Link;

/**
 * The characteristics of a transaction.
 *
 * @param readOnly as asked for through JDBC, which each database's driver enforces in its own way
 * @param writesForbidden as asked for in SQL, which the server enforces
 */
record Mode(int isolation, boolean readOnly, boolean writesForbidden) {
    static final Mode DEFAULT = new Mode(Link.DEFAULT_ISOLATION, false, false);

    Mode withIsolation(int level) {
        return new Mode(level, readOnly, writesForbidden);
    }

    Mode withReadOnly(boolean on) {
        return new Mode(isolation, on, on && writesForbidden);
    }

    Mode withWritesForbidden(boolean on) {
        return new Mode(isolation, on && readOnly, on);
    }

    boolean onlyReads() {
        return readOnly || writesForbidden;
    }
}
