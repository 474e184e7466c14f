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

    private final List<byte[]> inMemory = new ArrayList<>();
    private final List<Extent> inFile = new ArrayList<>();
    private @Nullable FileChannel file;
    private long fileBytes;
    private long bytes;

    private record Extent(long position, int length) {}

    void add(byte[] page) throws SQLException {
        bytes += page.length;
        if (bytes <= MEMORY_BYTES) {
            inMemory.add(page);
            return;
        }
        try {
            for (ByteBuffer rest = ByteBuffer.wrap(page); rest.hasRemaining(); ) {
                file().write(rest, fileBytes + rest.position());
            }
        } catch (IOException e) {
            throw failure(e);
        }
        inFile.add(new Extent(fileBytes, page.length));
        fileBytes += page.length;
    }

    byte[] get(int number) throws SQLException {
        if (number < inMemory.size()) {
            return inMemory.get(number);
        }
        Extent extent = inFile.get(number - inMemory.size());
        ByteBuffer page = ByteBuffer.allocate(extent.length());
        try {
            while (page.hasRemaining()) {
                if (file().read(page, extent.position() + page.position()) < 0) {
                    throw new EOFException();
                }
            }
        } catch (IOException e) {
            throw failure(e);
        }
        return page.array();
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
