package io.shardjdbc.internal.retry;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.rows.StoredRows;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a write answered, and what its repeats will. Whoever receives one closes its rows.
 *
 * @param counts one for a statement, or one for each entry of a batch
 * @param rows those of a RETURNING clause
 */
public record WriteResult(
        List<Long> counts,
        @Nullable StoredRows generatedKeys,
        @Nullable StoredRows rows) {
    private static final String VERSION = "1";

    public WriteResult {
        counts = List.copyOf(counts);
    }

    String encode() throws SQLException {
        String numbers = Each.join(counts, ",", String::valueOf);
        return String.join(";", VERSION, numbers, encode(generatedKeys), encode(rows));
    }

    private static String encode(@Nullable StoredRows stored) throws SQLException {
        return stored == null ? "" : Base64.getEncoder().encodeToString(stored.toBytes());
    }

    static WriteResult decode(String text) throws SQLException {
        String[] parts = text.split(";", -1);
        if (!parts[0].equals(VERSION)) {
            throw Errors.configuration("This token's result was stored by a later release of the driver.");
        }
        List<Long> counts = Arrays.stream(parts[1].split(",", -1))
                .filter(count -> !count.isEmpty())
                .map(Long::valueOf)
                .toList();
        return new WriteResult(counts, decodeRows(parts[2]), decodeRows(parts[3]));
    }

    private static @Nullable StoredRows decodeRows(String text) throws SQLException {
        return text.isEmpty() ? null : StoredRows.fromBytes(Base64.getDecoder().decode(text));
    }
}
