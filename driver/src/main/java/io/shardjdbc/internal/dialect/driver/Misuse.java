package io.shardjdbc.internal.dialect.driver;

import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;

/** Wrong uses of the JDBC API that never reach a node, with the state that each node driver gives them. */
public enum Misuse {
    CLOSED_CONNECTION("08000", "08003", "08003", "90007"),
    CLOSED_STATEMENT("42000", "S1009", "55000", "90007"),
    CLOSED_RESULT("HY000", "S1000", "55000", "90007"),
    INVALID_ARGUMENT("42000", "S1009", "22023", "90008"),
    UNSET_PARAMETER("07004", "07001", "22023", "90012"),
    COLUMN_INDEX("HY000", "S1009", "22023", "90008"),
    COLUMN_LABEL("HY000", "42S22", "42703", "42S22"),
    NOT_ON_ROW("22023", "S1000", "24000", "02000"),
    FORWARD_ONLY("HY000", "S1000", "24000", "90128"),
    TEXT_ON_PREPARED("42000", "S1009", "42809", "90130"),
    KEYS_NOT_REQUESTED("HY000", "S1009", "55000", "90008");

    private final String mariaDb;
    private final String connectorJ;
    private final String postgres;
    private final String h2;

    Misuse(String mariaDb, String connectorJ, String postgres, String h2) {
        this.mariaDb = mariaDb;
        this.connectorJ = connectorJ;
        this.postgres = postgres;
        this.h2 = h2;
    }

    SQLException error(NodeDriver driver, String message) {
        return switch (driver) {
            case MARIADB -> Errors.of(message, mariaDb, 0);
            case CONNECTOR_J -> Errors.of(message, connectorJ, 0);
            case POSTGRESQL -> Errors.of(message, postgres, 0);
            case H2 -> Errors.of(message, h2, h2.equals("42S22") ? 42122 : Integer.parseInt(h2));
        };
    }
}
