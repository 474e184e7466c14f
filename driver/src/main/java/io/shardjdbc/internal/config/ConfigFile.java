package io.shardjdbc.internal.config;

import io.shardjdbc.internal.error.Errors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** A file on disk or on the class path, named as a user would name it. */
public record ConfigFile(String name) {
    private static final String CLASSPATH = "classpath:";

    /** Configuration given as text, whose map files are relative to the working directory. */
    public static final ConfigFile TEXT = new ConfigFile("configuration");

    static final int MOST_BYTES = 32 << 20;

    /** Takes a path, a {@code file:} URL or a resource. Anything else is an {@code IllegalArgumentException}. */
    static ConfigFile named(String name) {
        if (name.startsWith(CLASSPATH)) {
            return new ConfigFile(name);
        }
        Path path = name.startsWith("file:/")
                ? Path.of(URI.create(name.replace(" ", "%20")))
                : Path.of(name.replaceFirst("^file:", ""));
        return new ConfigFile(name.startsWith("file:") ? path.toString() : name);
    }

    /** Returns the file that this one means by a path of its own. */
    ConfigFile sibling(String path) {
        if (path.startsWith(CLASSPATH)
                || path.startsWith("file:")
                || Path.of(path).isAbsolute()) {
            return named(path);
        } else if (!name.startsWith(CLASSPATH)) {
            return new ConfigFile(path().resolveSibling(path).toString());
        }
        String folder = name.substring(CLASSPATH.length(), Math.max(name.lastIndexOf('/'), CLASSPATH.length()));
        return new ConfigFile(CLASSPATH + folder + "/" + path);
    }

    public boolean exists() {
        return name.startsWith(CLASSPATH) ? loader().getResource(resource()) != null : Files.exists(path());
    }

    boolean isFolder() {
        return name.startsWith(CLASSPATH) ? new ConfigFile(name + "/schema.xml").exists() : Files.isDirectory(path());
    }

    public byte[] bytes() throws SQLException {
        try (InputStream file = open()) {
            byte[] bytes = file.readNBytes(MOST_BYTES + 1);
            if (bytes.length > MOST_BYTES) {
                throw Errors.configuration(this + ": the file is larger than the limit of 32 MB");
            }
            return bytes;
        } catch (NoSuchFileException e) {
            String place = name.startsWith(CLASSPATH)
                    ? "on the class path"
                    : "from " + Path.of("").toAbsolutePath();
            throw Errors.configuration(this + ": the file was not found " + place);
        } catch (IOException e) {
            String cause = e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
            throw Errors.configuration(this + ": the file cannot be read: " + cause, e);
        }
    }

    /** Returns the text, which is UTF-8 unless a byte-order mark says otherwise. */
    String text() throws SQLException {
        StringWriter text = new StringWriter();
        try (Reader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes()))) {
            reader.transferTo(text);
        } catch (CharacterCodingException e) {
            throw Errors.configuration(this + ": the file is not UTF-8 text; save it in that encoding", e);
        } catch (IOException e) {
            throw Errors.configuration(this + ": the file cannot be read: " + e.getMessage(), e);
        }
        return text.toString();
    }

    private InputStream open() throws IOException {
        if (!name.startsWith(CLASSPATH)) {
            return Files.newInputStream(path());
        }
        InputStream resource = loader().getResourceAsStream(resource());
        if (resource == null) {
            throw new NoSuchFileException(name);
        }
        return resource;
    }

    private Path path() {
        return Path.of(name);
    }

    /** A jar has no entries named {@code .} or {@code ..}, so they are resolved here. */
    private String resource() {
        Deque<String> steps = new ArrayDeque<>();
        for (String step : name.substring(CLASSPATH.length()).split("/", -1)) {
            if (step.equals("..")) {
                steps.pollLast();
            } else if (!step.isEmpty() && !step.equals(".")) {
                steps.add(step);
            }
        }
        return String.join("/", steps);
    }

    /** The application's loader, which in a server sees more than the driver's own. */
    public static ClassLoader loader() {
        return Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), ConfigFile.class.getClassLoader());
    }

    @Override
    public String toString() {
        return Secrets.hide(name);
    }
}
