package io.shardjdbc.internal.server.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.server.protocol.ClientCharset;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts the file of a LOAD DATA into rows and fields, by MySQL's rules. */
final class DelimitedRows {
    private static final String ESCAPES = "0bnrtZ";
    private static final String ESCAPED = "\0\b\n\r\t\032";

    /** More than a table has columns. Fields without a column are dropped in any case. */
    private static final int MOST_FIELDS = 0xffff;

    private static final int WIDEST_CHARACTER = 4;

    private final InputStream in;
    private final ClientCharset charset;
    private final int longestRow;
    private final byte[] fieldEnd;
    private final byte[] quote;
    private final byte[] escape;
    private final byte[] lineStart;
    private final byte[] lineEnd;
    private final int lookAhead;
    private final byte[] buffer;
    private int at;
    private int limit;
    private boolean atLineEnd;
    private long rowLength;

    /** The quote, the escape and the start of a line may be empty. */
    record Delimiters(String fieldEnd, String quote, String escape, String lineStart, String lineEnd) {}

    DelimitedRows(InputStream in, Delimiters delimiters, ClientCharset charset, int longestRow) {
        this.in = in;
        this.charset = charset;
        this.longestRow = longestRow;
        fieldEnd = charset.encode(delimiters.fieldEnd);
        quote = charset.encode(delimiters.quote);
        escape = charset.encode(delimiters.escape);
        lineStart = charset.encode(delimiters.lineStart);
        lineEnd = charset.encode(delimiters.lineEnd);
        lookAhead = WIDEST_CHARACTER + fieldEnd.length + lineStart.length + lineEnd.length;
        buffer = new byte[(1 << 16) + lookAhead];
    }

    /** Quotes do not count in a line that is skipped. Returns false at the end of the file. */
    boolean skipLine() throws IOException {
        while (hasMore() && !take(lineEnd)) {
            at += take(escape) && !hasMore() ? 0 : width();
        }
        return hasMore();
    }

    /** The fields as {@link ClientCharset#decode} gives them; null at the end of the file. */
    @Nullable
    List<@Nullable String> next() throws IOException, SQLException {
        while (lineStart.length > 0 && hasMore() && !take(lineStart)) {
            at++;
        }
        if (!hasMore()) {
            return null;
        }
        List<@Nullable String> fields = new ArrayList<>();
        rowLength = 0;
        do {
            String field = field();
            if (fields.size() < MOST_FIELDS) {
                fields.add(field);
            }
        } while (!atLineEnd);
        return fields;
    }

    private @Nullable String field() throws IOException, SQLException {
        ByteArrayOutputStream value = new ByteArrayOutputStream();
        boolean quoted = take(quote);
        boolean escapedN = false;
        while (true) {
            if (++rowLength > longestRow) {
                throw Errors.limit(
                        "A row of the file is longer than " + longestRow + " bytes. Check the terminators and quotes.");
            } else if (!hasMore()) {
                atLineEnd = true;
                return text(value, quoted ? new String(quote, ISO_8859_1) : "", quoted, escapedN);
            } else if (takeEscape()) {
                escapedN = buffer[at] == 'N';
                int index = ESCAPES.indexOf(buffer[at]);
                value.write(index < 0 ? buffer[at] : ESCAPED.charAt(index));
                at++;
            } else if (quoted && take(quote)) {
                if (!take(quote) && takeEnd()) {
                    return text(value, "", true, escapedN);
                }
                value.writeBytes(quote);
            } else if (!quoted && takeEnd()) {
                return text(value, "", false, escapedN);
            } else {
                int width = width();
                value.write(buffer, at, width);
                at += width;
            }
        }
    }

    /** An escape at the very end, or one that is also the quote, stands for itself. */
    private boolean takeEscape() throws IOException {
        return !Arrays.equals(quote, escape) && limit - at > escape.length && take(escape);
    }

    private boolean takeEnd() throws IOException {
        atLineEnd = !hasMore() || take(lineEnd);
        return atLineEnd || take(fieldEnd);
    }

    /** @param prefix a quote that was never closed, and so is part of the value */
    private @Nullable String text(ByteArrayOutputStream value, String prefix, boolean quoted, boolean escapedN) {
        String text = prefix + charset.decode(value.toByteArray());
        return (escapedN && text.equals("N")) || (!quoted && quote.length > 0 && text.equals("NULL")) ? null : text;
    }

    /** The second byte of a character may look like an escape or a terminator. */
    private int width() {
        return Math.min(charset.width(buffer, at), limit - at);
    }

    private boolean take(byte[] mark) throws IOException {
        boolean found = mark.length > 0
                && hasMore()
                && limit - at >= mark.length
                && Arrays.equals(buffer, at, at + mark.length, mark, 0, mark.length);
        at += found ? mark.length : 0;
        return found;
    }

    private boolean hasMore() throws IOException {
        if (limit - at < lookAhead) {
            System.arraycopy(buffer, at, buffer, 0, limit - at);
            limit -= at;
            at = 0;
            limit += in.readNBytes(buffer, limit, buffer.length - limit);
        }
        return at < limit;
    }
}
