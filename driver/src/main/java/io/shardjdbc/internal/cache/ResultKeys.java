package io.shardjdbc.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.retry.Digest;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Session;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.sql.Connection;
import java.sql.Date;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.temporal.Temporal;
import java.util.HexFormat;
import java.util.List;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gives two reads the same key only if, on the same rows, they must have the same result. */
final class ResultKeys {
    private final String accounts;

    /**
     * Accounts differ in what they may see, a URL's options change what the node's driver makes of a row, and under
     * another layout a version stands for other rows.
     */
    ResultKeys(Layout layout, @Nullable String user) {
        this.accounts = user + " "
                + layout.config().nodes().stream()
                        .map(node -> node.user() + " " + node.url() + " " + new TreeMap<>(node.pool()))
                        .toList()
                + MadeUpNames.digest(layout.tables().stream()
                        .filter(table -> Caching.hasVersions(table.config()))
                        .map(table -> LayoutRecord.of(table).pairs().toString())
                        .sorted()
                        .collect(Collectors.joining()));
    }

    /** Whether the session sees exactly what is committed, as any other would. */
    static boolean mayShare(Session session) throws SQLException {
        return session.getAutoCommit()
                && !session.inTransaction()
                && !session.isPinned()
                && session.getTransactionIsolation() != Connection.TRANSACTION_READ_UNCOMMITTED;
    }

    /** Null if some parameter cannot be told apart from others by its value. */
    @Nullable
    String of(String sql, List<Binding> parameters, String variant, Session session) {
        MessageDigest digest = Digest.sha256();
        for (String part : List.of(
                accounts, TimeZone.getDefault().getID(), session.stateKey().toString(), variant, sql)) {
            add(digest, part.getBytes(UTF_8));
        }
        for (Binding parameter : parameters) {
            Object value = parameter.value();
            byte[] content = value == null ? new byte[0] : content(value);
            if (content == null || (value != null && !parameter.plain())) {
                return null;
            }
            add(digest, (value == null ? "" : value.getClass().getName()).getBytes(UTF_8));
            add(digest, content);
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    private static byte @Nullable [] content(Object value) {
        if (value instanceof byte[] bytes) {
            return bytes;
        } else if (value instanceof String text) {
            return CachedRead.mayNameMovingTime(text) ? null : text.getBytes(UTF_8);
        } else if (value instanceof Timestamp timestamp) {
            return timestamp.toInstant().toString().getBytes(UTF_8);
        } else if (value instanceof Date date) {
            return String.valueOf(date.getTime()).getBytes(UTF_8);
        }
        boolean spelledExactly = value instanceof Number
                || value instanceof Boolean
                || value instanceof Temporal
                || value instanceof UUID;
        return spelledExactly ? value.toString().getBytes(UTF_8) : null;
    }

    /** With its length, so that no two lists of parts give the same bytes. */
    private static void add(MessageDigest digest, byte[] part) {
        digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(part.length).array());
        digest.update(part);
    }
}
