package io.shardjdbc.internal.rows;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Numbered blocks of bytes: the first megabytes in memory, the rest in a file that only its owner can read. */
final class SpillingBlocks implements AutoCloseable {
    private static final long MEMORY_BYTES = 2 << 20;
    private static final int SLICE_BYTES = 256 * 1024;

    private final List<byte[]> inMemory = new ArrayList<>();
    private final List<Extent> inFile = new ArrayList<>();
    private @Nullable FileChannel file;
    private long fileBytes;
    private long bytes;

    private record Extent(long position, int length) {}

    /** Adds one block, which is the parts one after another. */
    void add(List<byte[]> parts) throws SQLException {
        int length = 0;
        for (byte[] part : parts) {
            length += part.length;
        }
        bytes += length;
        if (bytes <= MEMORY_BYTES) {
            inMemory.add(parts.size() == 1 ? parts.get(0) : joined(parts, length));
            return;
        }
        inFile.add(new Extent(fileBytes, length));
        try {
            for (byte[] part : parts) {
                for (int done = 0; done < part.length; ) {
                    done += file().write(slice(part, done), fileBytes + done);
                }
                fileBytes += part.length;
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static byte[] joined(List<byte[]> parts, int length) {
        ByteBuffer block = ByteBuffer.allocate(length);
        parts.forEach(block::put);
        return block.array();
    }

    /** A channel copies through a native buffer as large as the one that it is given, and its thread keeps that. */
    private static ByteBuffer slice(byte[] bytes, int from) {
        return ByteBuffer.wrap(bytes, from, Math.min(bytes.length - from, SLICE_BYTES));
    }

    byte[] get(int number) throws SQLException {
        if (number < inMemory.size()) {
            return inMemory.get(number);
        }
        Extent extent = inFile.get(number - inMemory.size());
        byte[] block = new byte[extent.length()];
        try {
            for (int done = 0; done < block.length; ) {
                int read = file().read(slice(block, done), extent.position() + done);
                if (read < 0) {
                    throw new EOFException();
                }
                done += read;
            }
        } catch (IOException e) {
            throw failure(e);
        }
        return block;
    }

    long bytes() {
        return bytes;
    }

    @Override
    public void close() throws SQLException {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private FileChannel file() throws IOException {
        if (file == null) {
            // On Unix the name is removed at once, so even a killed process leaves no rows behind.
            file = FileChannel.open(Files.createTempFile("shard-", ".rows"), READ, WRITE, DELETE_ON_CLOSE);
        }
        return file;
    }

    private static SQLException failure(IOException e) {
        return new SQLException(
                "Cannot keep rows in a temporary file under " + System.getProperty("java.io.tmpdir") + ": " + e,
                "58030",
                e);
    }
}
