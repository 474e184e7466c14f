package io.shardjdbc.internal.rows;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.sql.SQLException;

/** Reads streams into memory, since one value may have to be sent to several nodes. */
public final class Streams {
    public static final long TO_THE_END = -1;

    private Streams() {}

    public static byte[] bytes(InputStream in, long length) throws SQLException {
        try {
            return in.readNBytes(limit(length));
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    public static String text(Reader in, long length) throws SQLException {
        StringBuilder text = new StringBuilder();
        char[] buffer = new char[4096];
        try {
            int count;
            int limit = limit(length);
            while ((count = in.read(buffer, 0, Math.min(buffer.length, limit - text.length()))) > 0) {
                text.append(buffer, 0, count);
            }
        } catch (IOException e) {
            throw unreadable(e);
        }
        return text.toString();
    }

    private static int limit(long length) {
        return length < 0 ? Integer.MAX_VALUE : (int) Math.min(length, Integer.MAX_VALUE);
    }

    private static SQLException unreadable(IOException e) {
        return new SQLException("Cannot read the stream: " + e.getMessage(), "58030", e);
    }
}
