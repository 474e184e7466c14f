package io.shardjdbc.internal.cache.offload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.rows.Cell;
import io.shardjdbc.internal.rows.StoredBlob;
import io.shardjdbc.internal.rows.StoredClob;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Swaps the content of a value that {@link Cell#read} gave, and keeps the form in which the node's driver gives it. */
final class Cells {
    private Cells() {}

    /** Null for a value that is too long to be a reference. */
    static byte @Nullable [] shortContent(@Nullable Object cell) throws SQLException {
        Object value = Cell.value(cell);
        if (value instanceof byte[] bytes) {
            return bytes;
        } else if (value instanceof Blob blob) {
            return blob.length() > ValueReferences.LONGEST ? null : blob.getBytes(1, (int) blob.length());
        }
        String text = Cell.text(cell);
        return text == null || text.length() > ValueReferences.LONGEST ? null : text.getBytes(UTF_8);
    }

    static Object withContent(Object cell, byte[] content) throws SQLException {
        Object value = Cell.value(cell);
        if (value instanceof byte[]) {
            return cell instanceof Cell spelled && spelled.text() == null ? new Cell(content, null, null) : content;
        } else if (value instanceof Blob) {
            return new StoredBlob(content);
        }
        String text = new String(content, UTF_8);
        if (value instanceof Clob) {
            return new StoredClob(text);
        } else if (value == null || value instanceof String) {
            return text;
        }
        // PostgreSQL's JSON is a PGobject, whose class is not on this module's class path.
        try {
            value.getClass().getMethod("setValue", String.class).invoke(value, text);
            return value;
        } catch (ReflectiveOperationException e) {
            throw new SQLException(
                    "Cannot give an offloaded value as a " + value.getClass().getName(), "22018", e);
        }
    }
}
