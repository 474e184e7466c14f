package io.shardjdbc.internal.dialect.offload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The <em>content</em> of a text, binary or JSON column is its bytes, or its text in UTF-8. */
public interface OffloadDialect {
    static OffloadDialect of(Dialect dialect) {
        return switch (dialect) {
            case MYSQL, MARIADB -> new MySqlOffload(dialect);
            case POSTGRESQL -> new PostgresOffload();
            case H2 -> new H2Offload();
        };
    }

    /** The content that the column would get from this value, but for its length; null if only the database knows. */
    byte @Nullable [] content(ColumnType type, Object value);

    /**
     * A query that turns its one parameter, bound to this value, into the content. It gives NULL or a data exception for
     * a value that the column would reject or damage. Null if no query can tell.
     */
    @Nullable
    String conversion(ColumnType type, Object value);

    /** Unless overridden, a text's length is in characters, and a binary's in bytes. */
    default boolean fits(ColumnType type, byte[] content) {
        if (type.length() == 0 || content.length <= type.length()) {
            return true;
        }
        return type.kind() != Kind.BINARY
                && new String(content, UTF_8).codePoints().count() <= type.length();
    }

    default void bind(PreparedStatement statement, int index, ColumnType type, byte[] content) throws SQLException {
        if (type.kind() == Kind.BINARY) {
            statement.setBytes(index, content);
        } else {
            statement.setString(index, new String(content, UTF_8));
        }
    }

    /** The content as {@link io.shardjdbc.internal.dialect.staging.StagingDialect} moves it. */
    default Object toTransit(ColumnType type, byte[] content) {
        return type.kind() == Kind.BINARY ? content : new String(content, UTF_8);
    }

    /** A value in transit, as {@link #content} and {@link #conversion} take it. */
    default Object fromTransit(ColumnType type, Object value) {
        return value;
    }

    /** An expression for the start of a column's content: bytes of a binary, otherwise characters. */
    String head(String column, ColumnType type, int length);

    /** An expression for about the length of a column's content. */
    String size(String column, ColumnType type);

    /** Whether this account may be shown only some of the table's rows. */
    default boolean hidesRows(Connection connection, String quotedTable) throws SQLException {
        return false;
    }

    /**
     * Names the other transactions on this database that may have a snapshot or uncommitted writes. A name lasts at
     * least until its transaction ends or prepares. Null if the server cannot tell just now.
     */
    @Nullable
    Set<String> openTransactions(Connection connection) throws SQLException;
}
