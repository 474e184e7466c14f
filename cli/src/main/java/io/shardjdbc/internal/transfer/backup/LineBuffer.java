package io.shardjdbc.internal.transfer.backup;

import io.shardjdbc.internal.transfer.bulk.RowLines;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.LongConsumer;

/** Writes lines in blocks and counts them, with no lock for each. Throws {@link UncheckedIOException} if it cannot. */
final class LineBuffer implements RowLines.LineSink {
    private final OutputStream out;
    private final LongConsumer progress;
    private final byte[] block = new byte[1 << 16];
    private int size;
    private long lines;
    private long reported;

    LineBuffer(OutputStream out, LongConsumer progress) {
        this.out = out;
        this.progress = progress;
    }

    @Override
    public void accept(byte[] line) {
        lines++;
        if (line.length > block.length - size) {
            writeBlockAnd(line);
        } else {
            System.arraycopy(line, 0, block, size, line.length);
            size += line.length;
        }
    }

    private void writeBlockAnd(byte[] more) {
        try {
            out.write(block, 0, size);
            out.write(more);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        size = 0;
        progress.accept(lines - reported);
        reported = lines;
    }

    /** Writes the rest, and returns how many lines there were. */
    long finish() throws IOException {
        writeBlockAnd(new byte[0]);
        out.flush();
        return lines;
    }
}
