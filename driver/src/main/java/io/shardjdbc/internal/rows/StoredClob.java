package io.shardjdbc.internal.rows;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.Writer;
import java.sql.Clob;
import java.sql.NClob;
import java.sql.SQLException;

/** A character LOB in memory. */
public final class StoredClob implements NClob {
    private final StringBuilder text;

    public StoredClob(String text) {
        this.text = new StringBuilder(text);
    }

    static StoredClob copyOf(Clob clob) throws SQLException {
        return new StoredClob(Streams.text(clob.getCharacterStream(), Streams.TO_THE_END));
    }

    @Override
    public long length() {
        return text.length();
    }

    @Override
    public String getSubString(long position, int length) throws SQLException {
        int from = index(position);
        return text.substring(from, from + Math.max(0, Math.min(length, text.length() - from)));
    }

    @Override
    public Reader getCharacterStream() {
        return new StringReader(toString());
    }

    @Override
    public Reader getCharacterStream(long position, long length) throws SQLException {
        return new StringReader(getSubString(position, (int) Math.min(length, text.length())));
    }

    @Override
    public InputStream getAsciiStream() {
        return new ByteArrayInputStream(toString().getBytes(UTF_8));
    }

    @Override
    public long position(String pattern, long start) throws SQLException {
        int found = text.indexOf(pattern, index(start));
        return found < 0 ? -1 : found + 1L;
    }

    @Override
    public long position(Clob pattern, long start) throws SQLException {
        return position(copyOf(pattern).toString(), start);
    }

    @Override
    public int setString(long position, String written) throws SQLException {
        int from = index(position);
        text.replace(from, from + written.length(), written);
        return written.length();
    }

    @Override
    public int setString(long position, String written, int from, int length) throws SQLException {
        return setString(position, written.substring(from, from + length));
    }

    @Override
    public OutputStream setAsciiStream(long position) throws SQLException {
        Writer characters = setCharacterStream(position);
        return new OutputStream() {
            @Override
            public void write(int oneByte) throws IOException {
                characters.write(oneByte & 0xff);
            }

            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                characters.write(new String(bytes, from, length, ISO_8859_1));
            }
        };
    }

    @Override
    public Writer setCharacterStream(long position) throws SQLException {
        int start = index(position);
        return new Writer() {
            private int next = start;

            @Override
            public void write(char[] characters, int from, int length) {
                text.replace(next, next + length, new String(characters, from, length));
                next += length;
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
    }

    @Override
    public void truncate(long length) {
        text.setLength((int) Math.max(0, Math.min(length, text.length())));
    }

    @Override
    public void free() {}

    @Override
    public String toString() {
        return text.toString();
    }

    private int index(long position) throws SQLException {
        return (int) Math.min(AbstractBlob.offset(position), text.length());
    }
}
