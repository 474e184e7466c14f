package io.shardjdbc.internal.dialect.driver;

import io.shardjdbc.internal.dialect.Dialect;
import java.sql.ResultSet;
import java.sql.SQLException;

/** The JDBC driver through which the nodes are reached. Applications rely on its habits, beyond what JDBC says. */
public enum NodeDriver {
    MARIADB,
    CONNECTOR_J,
    POSTGRESQL,
    H2;

    /** A node given as a DataSource has no URL, and is taken to use its own database's driver. */
    public static NodeDriver of(Dialect dialect, String url) {
        return switch (dialect) {
            case MARIADB -> url.startsWith("jdbc:mysql:") ? CONNECTOR_J : MARIADB;
            case MYSQL -> url.startsWith("jdbc:mariadb:") ? MARIADB : CONNECTOR_J;
            case POSTGRESQL -> POSTGRESQL;
            case H2 -> H2;
        };
    }

    public SQLException error(Misuse misuse, String message) {
        return misuse.error(this, message);
    }

    /** Whether a result that was read in full can be scrolled although its type is forward-only. */
    public boolean scrollsAnyResult() {
        return this == MARIADB;
    }

    /** Whether a forward-only result can still skip ahead, as by {@code last()}. */
    public boolean skipsAhead() {
        return this == MARIADB || this == H2;
    }

    /** Whether a value for a parameter that the statement does not have is dropped silently. */
    public boolean ignoresExtraParameters() {
        return this == MARIADB;
    }

    /** Whether a prepared statement also runs other SQL texts. */
    public boolean runsTextOnPrepared() {
        return this == CONNECTOR_J;
    }

    /** Whether generated keys that nobody asked for are an error rather than an empty result. */
    public boolean demandsKeyRequest() {
        return speaksMySql();
    }

    /** Whether a batch of texts, which has no way to ask for generated keys, gets them anyway. */
    public boolean returnsKeysOfTextBatches() {
        return speaksMySql();
    }

    /** Whether a failure undoes all of a batch, rather than one entry. */
    public boolean failsBatchAsAWhole() {
        return this == POSTGRESQL;
    }

    /** The label of the one column of generated keys that MySQL's protocol gives. */
    public String keyLabel() {
        return this == CONNECTOR_J ? "GENERATED_KEY" : "insert_id";
    }

    /** Whether it sends all of a batch of texts before it reads the first answer. */
    public boolean pipelinesTexts() {
        return this == MARIADB;
    }

    /** Whether several writes with values can take one round trip: as such a batch, or as one prepared text. */
    public boolean pipelinesWrites() {
        return pipelinesTexts() || this == POSTGRESQL;
    }

    /** Whether a LOB is a large object outside its row; see {@link LargeObjects}. */
    public boolean usesLargeObjects() {
        return this == POSTGRESQL;
    }

    /** Whether a negative fetch size, which asks for streaming, is legal. */
    public boolean streamsOnMinimumFetchSize() {
        return this == CONNECTOR_J;
    }

    /** Whether a plain statement translates JDBC escapes unless told not to. */
    public boolean processesEscapes() {
        return this != MARIADB;
    }

    /** Whether any statement runs under any method: a query of a write is then empty, an update of a query fails. */
    public boolean runsAnyStatement() {
        return this == MARIADB;
    }

    public int defaultHoldability() {
        return this != POSTGRESQL ? ResultSet.HOLD_CURSORS_OVER_COMMIT : ResultSet.CLOSE_CURSORS_AT_COMMIT;
    }

    private boolean speaksMySql() {
        return this == MARIADB || this == CONNECTOR_J;
    }

    /** The SQLState that it reports for an error which the server sent with this one. */
    public String reportedState(String sent) {
        return this == CONNECTOR_J && sent.startsWith("22") ? "22001" : sent;
    }
}
