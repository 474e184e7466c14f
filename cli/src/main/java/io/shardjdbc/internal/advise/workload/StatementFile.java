package io.shardjdbc.internal.advise.workload;

import com.google.gson.JsonElement;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.tool.StatementSplitter;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Reads a script or a log once, in flat memory. Its start tells which it is. It may be compressed with gzip. */
final class StatementFile implements AutoCloseable {
    interface StatementSink {
        void accept(String sql, double millis) throws SQLException;
    }

    private static final int SNIFFED_CHARACTERS = 4 << 20;
    private static final int CSV_MESSAGE = 13;
    private static final String POSTGRES_MESSAGE =
            "(?:duration: (?<time>\\d+\\.?\\d*) ms +)?(?:statement|execute (?!fetch from)[^:\\n]*): (?<sql>.*)";
    private static final Pattern MESSAGE = Pattern.compile(POSTGRES_MESSAGE, Pattern.DOTALL);
    private static final Pattern STARTS_AS_SCRIPT =
            Pattern.compile("(?i)\\s*(--|/\\*|(select|insert|update|delete|with|begin|create)\\s)");
    private static final Pattern SERVER_BANNER =
            Pattern.compile(".*, Version: .*started with:|(?i)tcp port: .*|Time\\s+Id\\s+Command\\s+Argument");

    /** Each has a line with which an entry starts, and lines that go on with the entry before. */
    private enum LogFormat {
        SLOW("a slow log", "^# Query_time: (?<time>\\d+\\.?\\d*).*(?<sql>)", 1000, "(?!# ).*"),
        GENERAL(
                "a general log",
                "^(?:\\d{4}-\\S+|\\d{6} +[\\d:]+)?\\t+ *\\d+ (?:(?:Query|Execute)\\t(?<sql>.*)|[A-Z][A-Za-z ]+(?:\\t.*|$))(?<time>)",
                0,
                ".*"),
        POSTGRES("PostgreSQL's log", "\\bLOG:  (?:00000: )?" + POSTGRES_MESSAGE, 1, "\\t.*"),
        POSTGRES_CSV("PostgreSQL's log", ",LOG,00000,\"(?:duration|statement|execute)", 0, "(?!)"),
        POSTGRES_JSON("PostgreSQL's log", "^\\{.*\"message\":\"(?:duration|statement|execute)", 0, "(?!)"),
        OWN(
                "the driver's log",
                "\\b[a-z]+ on \\[[^\\]]*] (?:took|failed after) (?<time>\\d+) ms: (?<sql>.*)",
                1,
                "(?!)");

        final String title;
        final Pattern entry;
        final double millisPerUnit;
        final Pattern continuation;

        LogFormat(String title, String entry, double millisPerUnit, String continuation) {
            this.title = title;
            this.entry = Pattern.compile(entry, Pattern.DOTALL);
            this.millisPerUnit = millisPerUnit;
            this.continuation = Pattern.compile(continuation, Pattern.DOTALL);
        }
    }

    private final Path file;
    private final BufferedReader lines;
    private final @Nullable LogFormat format;

    private StatementFile(Path file, BufferedReader lines) throws IOException {
        this.file = file;
        this.lines = lines;
        this.format = sniff();
    }

    static StatementFile open(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException(file + " is a folder. Give --queries once for each file.");
        }
        InputStream bytes = new BufferedInputStream(Files.newInputStream(file));
        try {
            if (firstTwo(bytes) == 0x1f8b) {
                bytes = new BufferedInputStream(new GZIPInputStream(bytes));
            }
            int mark = firstTwo(bytes);
            // A log holds binary values as they were sent, so bytes that are no characters are let through.
            Charset charset = mark == 0xfffe || mark == 0xfeff ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
            BufferedReader lines = new BufferedReader(new InputStreamReader(bytes, charset));
            lines.mark(1);
            if (lines.read() != '\uFEFF') {
                lines.reset();
            }
            return new StatementFile(file, lines);
        } catch (IOException e) {
            bytes.close();
            throw new IOException(file + " cannot be read: " + e.getMessage(), e);
        }
    }

    private static int firstTwo(InputStream bytes) throws IOException {
        bytes.mark(2);
        int two = bytes.read() << 8 | bytes.read();
        bytes.reset();
        return two;
    }

    private @Nullable LogFormat sniff() throws IOException {
        char[] head = new char[SNIFFED_CHARACTERS];
        lines.mark(head.length + 1);
        int length = 0;
        for (int read = 0; read >= 0 && length < head.length; read = lines.read(head, length, head.length - length)) {
            length += read;
        }
        lines.reset();
        String start = new String(head, 0, length);
        if (STARTS_AS_SCRIPT.matcher(start).lookingAt()) {
            return null;
        }
        return start.lines()
                .flatMap(line -> Stream.of(LogFormat.values())
                        .filter(each -> each.entry.matcher(line).find()))
                .findFirst()
                .orElse(null);
    }

    boolean isScript() {
        return format == null;
    }

    String kind() {
        return format == null ? "a script" : format.title;
    }

    void read(Syntax syntax, StatementSink sink) throws IOException, SQLException {
        try {
            if (format == null) {
                readScript(syntax, sink);
            } else if (format == LogFormat.POSTGRES_CSV) {
                for (CSVRecord row :
                        CSVFormat.DEFAULT.builder().setLenientEof(true).get().parse(lines)) {
                    readMessage(row.size() > CSV_MESSAGE ? row.get(CSV_MESSAGE) : "", sink);
                }
            } else if (format == LogFormat.POSTGRES_JSON) {
                readJson(sink);
            } else {
                readEntries(format, sink);
            }
        } catch (IOException | UncheckedIOException e) {
            throw new IOException(file + " cannot be read as " + kind() + ": " + e.getMessage(), e);
        }
    }

    private void readScript(Syntax syntax, StatementSink sink) throws IOException, SQLException {
        StatementSplitter splitter = new StatementSplitter();
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            boolean clientCommand = line.startsWith("\\") && splitter.isBetweenStatements(syntax);
            for (StatementSplitter.Found found : splitter.add(clientCommand ? "\n" : line + "\n", syntax)) {
                sink.accept(found.sql(), 0);
            }
        }
        Optional<StatementSplitter.Found> last = splitter.rest(syntax);
        if (last.isPresent()) {
            sink.accept(last.get().sql(), 0);
        }
    }

    private void readJson(StatementSink sink) throws IOException, SQLException {
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            // The last line of a log that is still being written may be cut short.
            if (line.endsWith("}")
                    && LogFormat.POSTGRES_JSON.entry.matcher(line).find()) {
                try {
                    JsonElement message =
                            JsonParser.parseString(line).getAsJsonObject().get("message");
                    readMessage(message == null ? "" : message.getAsString(), sink);
                } catch (JsonParseException e) {
                    throw new IOException("a line is not JSON", e);
                }
            }
        }
    }

    private static void readMessage(String message, StatementSink sink) throws SQLException {
        Matcher entry = MESSAGE.matcher(message);
        if (entry.matches()) {
            sink.accept(entry.group("sql"), time(entry));
        }
    }

    private void readEntries(LogFormat log, StatementSink sink) throws IOException, SQLException {
        StringBuilder sql = null;
        double millis = 0;
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            Matcher entry = log.entry.matcher(line);
            boolean starts = entry.find();
            if (!starts
                    && log.continuation.matcher(line).matches()
                    && !SERVER_BANNER.matcher(line).matches()) {
                if (sql != null && sql.length() <= Tokens.MAX_LENGTH) {
                    sql.append('\n').append(line);
                }
            } else if (starts || (sql != null && !sql.isEmpty())) {
                // An entry that is still empty goes on, since more lines of its heading may follow its time.
                if (sql != null) {
                    sink.accept(withoutPreamble(sql), millis);
                }
                sql = starts && entry.group("sql") != null ? new StringBuilder(entry.group("sql")) : null;
                millis = starts ? time(entry) * log.millisPerUnit : 0;
            }
        }
        if (sql != null) {
            sink.accept(withoutPreamble(sql), millis);
        }
    }

    /** A slow log puts these before a statement, to replay it by. */
    private static String withoutPreamble(StringBuilder entry) {
        return entry.toString().replaceFirst("^(\\nuse [^\\n]*;)?\\nSET [^\\n]*timestamp=[\\d.]+;", "");
    }

    private static double time(Matcher entry) {
        String time = entry.group("time");
        return time == null || time.isEmpty() ? 0 : Double.parseDouble(time);
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }
}
