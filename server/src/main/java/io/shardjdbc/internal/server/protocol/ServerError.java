package io.shardjdbc.internal.server.protocol;

import io.shardjdbc.internal.error.SqlState;
import java.sql.SQLException;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The errors that the server raises itself, with MySQL's numbers and states. */
public enum ServerError {
    TOO_MANY_CONNECTIONS(1040, "08004"),
    DATABASE_DENIED(1044, "42000"),
    LOGIN_DENIED(1045, "28000"),
    NO_DATABASE(1046, "3D000"),
    UNKNOWN_COMMAND(1047, "08S01"),
    SYNTAX(1064, "42000"),
    UNKNOWN_THREAD(1094, "HY000"),
    NOT_OWNER(1095, "HY000"),
    OTHER(1105, "HY000"),
    UNKNOWN_CHARSET(1115, "42000"),
    TABLE_DENIED(1142, "42000"),
    NO_SUCH_TABLE(1146, "42S02"),
    LOCAL_FILES_OFF(1148, "42000"),
    SESSION_ENDED(1152, "08003"),
    PACKET_TOO_LARGE(1153, "08S01"),
    TOO_MANY_FOR_USER(1203, "42000"),
    WRONG_ARGUMENTS(1210, "HY000"),
    DEADLOCK(1213, "40001"),
    LIMIT_REACHED(1226, "42000"),
    DENIED(1227, "42000"),
    REFUSED(1235, SqlState.REFUSED),
    UNKNOWN_STATEMENT(1243, "HY000"),
    INVALID_TEXT(1300, "HY000"),
    NO_SUCH_FUNCTION(1305, "42000"),
    INTERRUPTED(1317, "70100"),
    NO_CURSOR(1421, "HY000"),
    TOO_MANY_STATEMENTS(1461, "42000"),
    MALFORMED_PACKET(1835, "HY000"),
    TLS_REQUIRED(3159, "HY000");

    /** MariaDB's driver starts a message with the node's id for the connection. */
    private static final Pattern CONNECTION_ID = Pattern.compile("^\\(conn=\\d+\\) ");

    private final int code;
    private final String state;

    ServerError(int code, String state) {
        this.code = code;
        this.state = state;
    }

    public SQLException of(String message) {
        return new SQLException(message, state, code);
    }

    public boolean matches(SQLException error) {
        return error.getErrorCode() == code;
    }

    /** The node's number. The driver's own errors have none, and clients keep 2000 to 2999 for themselves. */
    static int codeOf(SQLException error) {
        int code = error.getErrorCode();
        if (code >= 1000 && code <= 0xffff && code / 1000 != 2) {
            return code;
        }
        return Stream.of(REFUSED, DEADLOCK, INTERRUPTED)
                .filter(known -> known.state.equals(error.getSQLState()))
                .findFirst()
                .orElse(OTHER)
                .code;
    }

    static String stateOf(SQLException error) {
        String state = error.getSQLState();
        return state != null && state.length() == OTHER.state.length() ? state : OTHER.state;
    }

    static String messageOf(SQLException error) {
        return CONNECTION_ID.matcher(String.valueOf(error.getMessage())).replaceFirst("");
    }
}
