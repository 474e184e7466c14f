package io.shardjdbc.internal.transfer.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.shardjdbc.internal.transfer.backup.Manifest.RowFile;
import io.shardjdbc.internal.transfer.bulk.RowLines;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The folder of a backup that is finished and whole. */
final class BackupReader {
    private static final int BUFFER_BYTES = 1 << 16;

    private final Path folder;
    private final Map<String, String> checksums;
    final String checksum;
    final Manifest manifest;

    /**
     * Reads every file, and fails unless all are as they were written.
     *
     * @param expected the checksum that the backup printed, if the user has kept it
     */
    BackupReader(Path folder, @Nullable String expected) throws IOException {
        this.folder = folder;
        if (!Files.isDirectory(folder)) {
            throw new IOException(folder + " is not a folder.");
        }
        boolean described = Files.isRegularFile(folder.resolve(Manifest.FILE));
        byte[] json = described ? text(Manifest.FILE) : new byte[0];
        // A later format may keep its checksums in another way.
        requireKnownFormat(new String(json, UTF_8));
        if (!Files.isRegularFile(folder.resolve(Checksums.FILE))) {
            throw new IOException("%s has no %s: it is no backup, or an unfinished one. Nothing was changed."
                    .formatted(folder, Checksums.FILE));
        }
        byte[] list = text(Checksums.FILE);
        checksum = Checksums.of(list);
        checksums = Checksums.parse(new String(list, UTF_8));
        if (expected != null && !expected.equalsIgnoreCase(checksum)) {
            throw damaged("its checksum is " + checksum + ", not the one given");
        } else if (!described) {
            throw damaged(Manifest.FILE + " is missing");
        }
        requireChecksum(Manifest.FILE, Checksums.of(json));
        manifest = Manifest.parse(new String(json, UTF_8));
        for (RowFile file : manifest.files()) {
            MessageDigest digest = Checksums.newDigest();
            try (InputStream in = open(file, digest)) {
                in.transferTo(OutputStream.nullOutputStream());
            }
            requireChecksum(file.name(), Checksums.finish(digest));
        }
    }

    private byte[] text(String name) throws IOException {
        if (Files.size(folder.resolve(name)) > Runtime.getRuntime().maxMemory() / 8) {
            throw damaged(name + " is too large for this heap");
        }
        return Files.readAllBytes(folder.resolve(name));
    }

    private void requireKnownFormat(String json) throws IOException {
        int format;
        try {
            format = Manifest.formatOf(json);
        } catch (RuntimeException leftToTheChecksum) {
            return;
        }
        if (format > Manifest.FORMAT) {
            throw new IOException(
                    "The backup in %s has format %d, which is newer than this release. Restore it with a later one. Nothing was changed."
                            .formatted(folder, format));
        }
    }

    private InputStream open(RowFile file, MessageDigest digest) throws IOException {
        if (!checksums.containsKey(file.name())) {
            throw damaged(Checksums.FILE + " does not list all of its files");
        } else if (!Files.isRegularFile(folder.resolve(file.name()))) {
            throw damaged(file.name() + " is missing");
        }
        return new DigestInputStream(Files.newInputStream(folder.resolve(file.name())), digest);
    }

    private void requireChecksum(String name, String actual) throws IOException {
        if (!actual.equals(checksums.get(name))) {
            throw damaged(name + " does not match its checksum");
        }
    }

    private IOException damaged(String how) {
        return new IOException("The backup in %s is damaged, or has been changed: %s.".formatted(folder, how));
    }

    /** One file's lines. Its checksum is taken again, in case it has changed since. */
    final class LineReader implements Closeable {
        private final RowFile file;
        private final MessageDigest digest = Checksums.newDigest();
        private final InputStream in;
        private byte[] buffer = new byte[BUFFER_BYTES];
        private int start;
        private int end;
        private long rows;

        LineReader(RowFile file) throws IOException {
            this.file = file;
            this.in = new ZstdInputStreamNoFinalizer(open(file, digest));
        }

        /** Gives so many lines, or those that are left. Returns false once it has found the end. */
        boolean give(int most, RowLines.LineSink sink) throws IOException, SQLException {
            for (int given = 0; given < most; given++) {
                int length = nextLength();
                if (length == 0) {
                    requireChecksum(file.name(), Checksums.finish(digest));
                    if (rows != file.rows()) {
                        throw damaged(file.name() + " has " + rows + " rows instead of " + file.rows());
                    }
                    return false;
                }
                sink.accept(Arrays.copyOfRange(buffer, start, start + length));
                start += length;
                rows++;
            }
            return true;
        }

        /** Of the next line, which is then in the buffer; 0 at the end. */
        private int nextLength() throws IOException {
            int length = 0;
            while (start + length < end || fill()) {
                if (buffer[start + length++] == '\n') {
                    return length;
                }
            }
            return 0;
        }

        private boolean fill() throws IOException {
            int kept = end - start;
            if (end == buffer.length) {
                // The room that a long line took is given back after it.
                buffer = Arrays.copyOfRange(buffer, start, start + Math.max(BUFFER_BYTES, 2 * kept));
                start = 0;
                end = kept;
            }
            end += in.readNBytes(buffer, end, buffer.length - end);
            return end - start > kept;
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
