package io.shardjdbc.internal.transfer.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.shardjdbc.internal.transfer.backup.Manifest.RowFile;
import io.shardjdbc.internal.transfer.bulk.RowLines;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.util.Deque;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** The folder of a backup that is being written. Unless it was finished, closing removes what it has made. Thread-safe. */
final class BackupWriter implements Closeable {
    private static final Set<PosixFilePermission> OWN_FOLDER = PosixFilePermissions.fromString("rwx------");
    private static final Set<PosixFilePermission> OWN_FILE = PosixFilePermissions.fromString("rw-------");
    private static final int FASTEST = 1;

    /** Gives the lines of one file. */
    interface Lines {
        void giveTo(RowLines.LineSink file) throws SQLException;
    }

    private final Path folder;
    private final Deque<Path> made = new ConcurrentLinkedDeque<>();
    private final Map<String, String> checksums = new ConcurrentSkipListMap<>();
    private final AtomicInteger numbers = new AtomicInteger();

    /** The folder must be absent or empty. */
    BackupWriter(Path folder) throws IOException {
        this.folder = folder;
        if (!folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            throw new IOException(
                    "Cannot keep " + folder + " from other users, since its file system has no POSIX permissions.");
        } else if (!Files.exists(folder)) {
            made.push(Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(OWN_FOLDER)));
        } else if (isEmptyFolder(folder)) {
            Files.setPosixFilePermissions(folder, OWN_FOLDER);
        } else {
            throw new IOException(folder + " is not an empty folder, and backup overwrites nothing. Name a new one.");
        }
    }

    private static boolean isEmptyFolder(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return false;
        }
        try (Stream<Path> entries = Files.list(path)) {
            return entries.findAny().isEmpty();
        }
    }

    /** Throws {@link UncheckedIOException} if the file cannot be written. */
    RowFile write(int shard, Lines lines, LongConsumer progress) throws SQLException {
        String name = String.format(Locale.ROOT, "rows-%05d.zst", numbers.incrementAndGet());
        MessageDigest digest = Checksums.newDigest();
        long rows;
        try (FileChannel file = create(name);
                ZstdOutputStreamNoFinalizer compressed = new ZstdOutputStreamNoFinalizer(
                        new DigestOutputStream(Channels.newOutputStream(file), digest), FASTEST)) {
            LineBuffer buffer = new LineBuffer(compressed.setCloseFrameOnFlush(true), progress);
            lines.giveTo(buffer);
            rows = buffer.finish();
            file.force(true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        checksums.put(name, Checksums.finish(digest));
        return new RowFile(name, shard, rows);
    }

    /** Returns the checksum of the whole, once all is on disk. */
    String finish(Manifest manifest) throws IOException {
        checksums.put(Manifest.FILE, writeText(Manifest.FILE, manifest.toJson()));
        String draft = Checksums.FILE + ".part";
        String whole = writeText(draft, Checksums.print(checksums));
        made.push(Files.move(folder.resolve(draft), folder.resolve(Checksums.FILE), StandardCopyOption.ATOMIC_MOVE));
        try (FileChannel entries = FileChannel.open(folder)) {
            entries.force(true);
        }
        made.clear();
        return whole;
    }

    private String writeText(String name, String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        try (FileChannel file = create(name)) {
            Channels.newOutputStream(file).write(bytes);
            file.force(true);
        }
        return Checksums.of(bytes);
    }

    private FileChannel create(String name) throws IOException {
        FileChannel file = FileChannel.open(
                folder.resolve(name),
                Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(OWN_FILE));
        made.push(folder.resolve(name));
        return file;
    }

    @Override
    public void close() throws IOException {
        for (Path path : made) {
            Files.deleteIfExists(path);
        }
    }
}
