package io.shardjdbc.internal.cache.offload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.offload.OffloadDialect;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Binding;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds out what a column would hold, without writing to it. */
record Contents(OffloadDialect dialect) {
    /** Null if the column would reject or change the value in a way that only an assignment shows. */
    byte @Nullable [] of(Binding binding, Object value, ColumnType type, Node toAsk) throws SQLException {
        byte[] content = dialect.content(type, value);
        String conversion = content == null ? dialect.conversion(type, value) : null;
        if (conversion != null) {
            content = ask(toAsk, conversion, binding, type);
        }
        return content != null && dialect.fits(type, content) ? content : null;
    }

    static byte @Nullable [] read(ResultSet row, int column, ColumnType type) throws SQLException {
        if (type.kind() == ColumnType.Kind.BINARY) {
            return row.getBytes(column);
        }
        String text = row.getString(column);
        return text == null ? null : text.getBytes(UTF_8);
    }

    Binding binding(ColumnType type, byte[] content) {
        return new Binding() {
            @Override
            public Object value() {
                return type.kind() == ColumnType.Kind.BINARY ? content : new String(content, UTF_8);
            }

            @Override
            public boolean plain() {
                return type.kind() != ColumnType.Kind.JSON;
            }

            @Override
            public void bind(PreparedStatement statement, int index) throws SQLException {
                dialect.bind(statement, index, type, content);
            }
        };
    }

    /** Outside the caller's transaction, which a failed cast would spoil on PostgreSQL. */
    private static byte @Nullable [] ask(Node node, String conversion, Binding binding, ColumnType type)
            throws SQLException {
        try {
            Optional<byte[]> content = node.withControlRetrying(connection -> {
                try (PreparedStatement query = connection.prepareStatement(conversion)) {
                    binding.bind(query, 1);
                    try (ResultSet row = query.executeQuery()) {
                        return Optional.ofNullable(row.next() ? read(row, 1, type) : null);
                    }
                }
            });
            return content.orElse(null);
        } catch (SQLException e) {

            // Data exceptions, a domain's constraints, and casts that do not exist.
            if (SqlState.isIn(e, "22", "23", "42")) {
                return null;
            }
            throw e;
        }
    }
}
