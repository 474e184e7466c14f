package io.shardjdbc.internal.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.error.Errors;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.sql.SQLException;

/**
 * Reads a script line by line. MySQL's dumps put binary values between quotes, so decoding loses nothing: a byte that is
 * part of no character becomes a lone surrogate, a <i>stray byte</i>.
 */
final class ScriptLines {
    private static final String BYTE_ORDER_MARK = "\uFEFF";
    private static final int STRAY = 0xdc00;

    private final InputStream input;
    private final String source;
    private Charset charset = UTF_8;
    private int number;

    ScriptLines(InputStream input, String source) {
        this.input = new BufferedInputStream(input);
        this.source = source;
    }

    /** With its line end, which inside a string is part of the value. Empty at the end of the input. */
    String next() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int next = input.read(); next >= 0; next = input.read()) {
            bytes.write(next);
            if (next == '\n') {
                break;
            }
        }
        String line = decode(bytes.toByteArray());
        return ++number == 1 && line.startsWith(BYTE_ORDER_MARK) ? line.substring(1) : line;
    }

    /** Of the line last read, from 1. */
    int number() {
        return number;
    }

    void readAs(Charset declared) {
        charset = declared;
    }

    String decode(byte[] bytes) {
        CharsetDecoder decoder = charset.newDecoder();
        ByteBuffer rest = ByteBuffer.wrap(bytes);
        CharBuffer text = CharBuffer.allocate(bytes.length);
        while (decoder.decode(rest, text, true).isError()) {
            text.put((char) (STRAY + Byte.toUnsignedInt(rest.get())));
        }
        return text.flip().toString();
    }

    /** The bytes that a text was decoded from. */
    byte[] encode(String text) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
        text.codePoints().forEach(code -> {
            if (code < 0x80 || isStray(code)) {
                bytes.write(code);
            } else {
                bytes.writeBytes(Character.toString(code).getBytes(charset));
            }
        });
        return bytes.toByteArray();
    }

    static boolean hasStrayBytes(String text) {
        return text.codePoints().anyMatch(ScriptLines::isStray);
    }

    private static boolean isStray(int code) {
        return code >= STRAY && code <= STRAY + 0xff;
    }

    /** @param firstLine on which the text begins */
    void requireText(String text, int firstLine) throws SQLException {
        if (hasStrayBytes(text)) {
            long before = text.codePoints()
                    .takeWhile(code -> !isStray(code))
                    .filter(code -> code == '\n')
                    .count();
            String message = "this is not %s text. Save the file as %1$s.".formatted(charset.name());
            throw located(Errors.of(message, "22021", 0), firstLine + (int) before);
        }
    }

    SQLException located(SQLException error, int line) {
        return located(error, line, line);
    }

    SQLException located(SQLException error, int first, int last) {
        String where = source + (first == last ? ", line " + first : ", lines " + first + " to " + last);
        return new SQLException(where + ": " + error.getMessage(), error.getSQLState(), error.getErrorCode(), error);
    }
}
