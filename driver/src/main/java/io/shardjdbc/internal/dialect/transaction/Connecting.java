package io.shardjdbc.internal.dialect.transaction;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What must be known of a database before there is a connection to ask, and so goes by its URL. */
public final class Connecting {
    /** The only bound that Connector/J has on a handshake. It would bound statements too, so it is lifted afterwards. */
    public static final String HANDSHAKE_TIMEOUT = "socketTimeout";

    private static final int TIMEOUT_SECONDS = 5;
    private static final int MYSQL_TOO_MANY_CONNECTIONS = 1040;
    private static final int MYSQL_TOO_MANY_FOR_USER = 1203;
    private static final int MYSQL_USER_LIMIT_REACHED = 1226;
    private static final int H2_CONNECTION_BROKEN = 90067;

    /** MariaDB's driver does so in a named mode, and Connector/J also for a plain list of hosts. */
    private static final Pattern FAILS_OVER = Pattern.compile(
            "jdbc:(mariadb|mysql|mysql\\+srv):(?!none:)[\\w-]+://|jdbc:mysql\\+srv:|jdbc:mysql://(\\([^)]*\\)|[^/?(,])*+,",
            Pattern.CASE_INSENSITIVE);

    private Connecting() {}

    /** Driver properties that make a silent host fail in seconds. Those that the URL has are left out. */
    public static Map<String, String> timeouts(String url) {
        String seconds = Integer.toString(TIMEOUT_SECONDS);
        String millis = Integer.toString(TIMEOUT_SECONDS * 1000);
        Map<String, String> timeouts = new HashMap<>();
        if (url.startsWith("jdbc:postgresql:")) {
            timeouts.putAll(Map.of("connectTimeout", seconds, "loginTimeout", seconds));
        } else if (url.startsWith("jdbc:mariadb:")) {
            timeouts.put("connectTimeout", millis);
        } else if (url.startsWith("jdbc:mysql:")) {
            timeouts.putAll(Map.of("connectTimeout", millis, HANDSHAKE_TIMEOUT, millis));
        }
        timeouts.keySet().removeIf(name -> url.contains(name + "="));
        return timeouts;
    }

    /** The class of the driver that usually serves the URL, if it is one that we know. */
    public static @Nullable String usualDriver(String url) {
        String[] parts = url.split(":", 3);
        return switch (parts.length == 3 ? parts[1] : "") {
            case "mariadb" -> "org.mariadb.jdbc.Driver";
            case "mysql" -> "com.mysql.cj.jdbc.Driver";
            case "postgresql" -> "org.postgresql.Driver";
            case "h2" -> "org.h2.Driver";
            default -> null;
        };
    }

    /** Driver properties that keep a lost connection lost. One that came back unseen would lack its settings and locks. */
    public static Map<String, String> withoutReconnection(String url) {
        return url.startsWith("jdbc:mysql:")
                ? Map.of("autoReconnect", "false", "autoReconnectForPools", "false")
                : Map.of();
    }

    /** Whether the URL's driver puts another session behind a connection, unseen, when it loses one. */
    public static boolean failsOver(String url) {
        return FAILS_OVER.matcher(url).lookingAt();
    }

    /** Whether the object is a database driver's own connection, and so stands for one session for as long as it lives. */
    public static boolean isPhysical(Connection connection) {
        return Stream.of("org.mariadb.jdbc.", "com.mysql.cj.", "org.postgresql.jdbc.", "org.h2.jdbc.")
                .anyMatch(connection.getClass().getName()::startsWith);
    }

    /** Whether the database closes, and if it is in memory vanishes, with its last connection. */
    public static boolean closesWhenUnused(String url) {
        return url.startsWith("jdbc:h2:");
    }

    /** Whether a server that is up turned the connection away for having too many. */
    public static boolean isFull(SQLException e) {
        int code = e.getErrorCode();
        return "53300".equals(e.getSQLState())
                || code == MYSQL_TOO_MANY_CONNECTIONS
                || code == MYSQL_TOO_MANY_FOR_USER
                || code == MYSQL_USER_LIMIT_REACHED;
    }

    /** Whether the server is out of reach, and not merely full. */
    public static boolean isDown(SQLException e) {
        return isUnreachable(e) && !isFull(e);
    }

    /** Whether the server could not be reached or is not accepting work, as opposed to refusing this login. */
    public static boolean isUnreachable(SQLException e) {
        String state = e.getSQLState();
        return e.getErrorCode() == H2_CONNECTION_BROKEN
                || (state != null && (state.startsWith("08") || state.startsWith("57P")));
    }
}
