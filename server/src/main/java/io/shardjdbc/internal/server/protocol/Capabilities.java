package io.shardjdbc.internal.server.protocol;

/** What a client and the server have agreed on. MariaDB's own flags are in the upper half. */
public record Capabilities(long flags) {
    /** MariaDB leaves it out, to say that it has flags of its own. */
    static final long MYSQL = 1;

    public static final long FOUND_ROWS = 1 << 1;
    static final long LONG_FLAG = 1 << 2;
    static final long CONNECT_WITH_DB = 1 << 3;
    public static final long LOCAL_FILES = 1 << 7;
    static final long PROTOCOL_41 = 1 << 9;
    static final long SSL = 1 << 11;
    static final long TRANSACTIONS = 1 << 13;
    static final long SECURE_CONNECTION = 1 << 15;
    public static final long MULTI_STATEMENTS = 1 << 16;
    static final long MULTI_RESULTS = 1 << 17;
    static final long PS_MULTI_RESULTS = 1 << 18;
    public static final long PLUGIN_AUTH = 1 << 19;
    static final long CONNECT_ATTRIBUTES = 1 << 20;
    static final long LONG_AUTH_DATA = 1 << 21;
    static final long EXTENDED_METADATA = 1L << 35;

    private static final long ALWAYS = FOUND_ROWS
            | LONG_FLAG
            | CONNECT_WITH_DB
            | LOCAL_FILES
            | PROTOCOL_41
            | SSL
            | TRANSACTIONS
            | SECURE_CONNECTION
            | MULTI_STATEMENTS
            | MULTI_RESULTS
            | PS_MULTI_RESULTS
            | PLUGIN_AUTH
            | CONNECT_ATTRIBUTES
            | LONG_AUTH_DATA;

    public static Capabilities offered(boolean asMariaDb) {
        return new Capabilities(ALWAYS | (asMariaDb ? EXTENDED_METADATA : MYSQL));
    }

    public boolean has(long flag) {
        return (flags & flag) != 0;
    }
}
