package io.shardjdbc.internal.rows;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shardjdbc.internal.error.Errors;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.sql.Blob;
import java.sql.SQLException;
import java.util.Arrays;

/** A {@link Blob} in terms of reading and writing at an offset. */
public abstract class AbstractBlob implements Blob {
    private static final int CHUNK_BYTES = 256 * 1024;

    /** Up to {@code length} bytes from an offset counted from 0; fewer only at the end. */
    protected abstract byte[] read(long offset, int length) throws SQLException;

    protected abstract void write(long offset, byte[] bytes) throws SQLException;

    /** The offset, from 0, of a JDBC position. */
    static long offset(long position) throws SQLException {
        if (position < 1) {
            throw Errors.of("Positions in a LOB start at 1, not " + position, "22023", 0);
        }
        return position - 1;
    }

    @Override
    public byte[] getBytes(long position, int length) throws SQLException {
        return read(offset(position), Math.max(length, 0));
    }

    @Override
    public InputStream getBinaryStream() throws SQLException {
        return getBinaryStream(1, Long.MAX_VALUE);
    }

    @Override
    public InputStream getBinaryStream(long position, long length) throws SQLException {
        return new BufferedInputStream(new BlobInput(offset(position), length), CHUNK_BYTES);
    }

    @Override
    public long position(byte[] pattern, long start) throws SQLException {
        // Latin-1 maps bytes to characters one to one.
        int found = new String(getBytes(start, (int) length()), ISO_8859_1).indexOf(new String(pattern, ISO_8859_1));
        return found < 0 ? -1 : start + found;
    }

    @Override
    public long position(Blob pattern, long start) throws SQLException {
        return position(pattern.getBytes(1, (int) pattern.length()), start);
    }

    @Override
    public int setBytes(long position, byte[] bytes) throws SQLException {
        write(offset(position), bytes);
        return bytes.length;
    }

    @Override
    public int setBytes(long position, byte[] bytes, int from, int length) throws SQLException {
        return setBytes(position, Arrays.copyOfRange(bytes, from, from + length));
    }

    @Override
    public OutputStream setBinaryStream(long position) throws SQLException {
        return new BlobOutput(offset(position));
    }

    @Override
    public void free() {}

    private final class BlobInput extends InputStream {
        private long offset;
        private long remaining;

        BlobInput(long offset, long remaining) {
            this.offset = offset;
            this.remaining = remaining;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] into, int from, int length) throws IOException {
            try {
                byte[] bytes = AbstractBlob.this.read(offset, (int) Math.min(length, remaining));
                System.arraycopy(bytes, 0, into, from, bytes.length);
                offset += bytes.length;
                remaining -= bytes.length;
                return bytes.length == 0 && length > 0 ? -1 : bytes.length;
            } catch (SQLException e) {
                throw new IOException(e);
            }
        }
    }

    private final class BlobOutput extends OutputStream {
        private long offset;

        BlobOutput(long offset) {
            this.offset = offset;
        }

        @Override
        public void write(int oneByte) throws IOException {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            try {
                offset += setBytes(offset + 1, bytes, from, length);
            } catch (SQLException e) {
                throw new IOException(e);
            }
        }
    }
}
