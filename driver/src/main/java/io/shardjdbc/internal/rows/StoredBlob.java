package io.shardjdbc.internal.rows;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.sql.Blob;
import java.sql.SQLException;
import java.util.Arrays;

/** A binary LOB in memory. */
public final class StoredBlob extends AbstractBlob {
    private byte[] bytes;
    private int length;

    public StoredBlob(byte[] bytes) {
        this.bytes = bytes;
        this.length = bytes.length;
    }

    static StoredBlob copyOf(Blob blob) throws SQLException {
        return new StoredBlob(Streams.bytes(blob.getBinaryStream(), Streams.TO_THE_END));
    }

    byte[] content() {
        return Arrays.copyOf(bytes, length);
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public InputStream getBinaryStream() {
        return new ByteArrayInputStream(bytes, 0, length);
    }

    @Override
    public void truncate(long newLength) {
        length = (int) Math.max(0, Math.min(length, newLength));
        bytes = content();
    }

    @Override
    protected byte[] read(long offset, int count) {
        return Arrays.copyOfRange(bytes, (int) Math.min(offset, length), (int) Math.min(offset + count, length));
    }

    @Override
    protected void write(long offset, byte[] written) {
        int end = Math.toIntExact(offset + written.length);
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(end, 2 * length));
        }
        System.arraycopy(written, 0, bytes, (int) offset, written.length);
        length = Math.max(length, end);
    }
}
