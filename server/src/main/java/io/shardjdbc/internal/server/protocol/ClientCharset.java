package io.shardjdbc.internal.server.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A character set in which a client may talk. The nodes are always spoken to in UTF-8, so no client changes how they split
 * a text.
 *
 * <p>Clients put binary values between quotes, so decoding loses nothing: a byte that is part of no character becomes a
 * lone surrogate, a <i>raw byte</i>, which encoding turns back.
 */
public enum ClientCharset {
    UTF8MB4("UTF-8", 4, "general_ci", 45, 46, 46, 224, 247, 255, 255, 0, 0),
    UTF8MB3("UTF-8", 3, "general_ci", 33, 76, 76, 83, 83, 192, 215, 223, 223),
    BINARY("UTF-8", 4, "", 45, 63, 63),
    GBK("GBK", 2, "chinese_ci", 28, 87, 87),
    GB2312("GB2312", 2, "chinese_ci", 24, 86, 86),
    GB18030("GB18030", 4, "chinese_ci", 248, 249, 250),
    BIG5("Big5", 2, "chinese_ci", 1, 84, 84),
    LATIN1("windows-1252", 1, "swedish_ci", 8, 5, 5, 15, 15, 31, 31, 47, 49, 94, 94),
    ASCII("US-ASCII", 1, "general_ci", 11, 65, 65);

    private static final int RAW = 0xdc00;

    /** MySQL's latin1 from 0x80 on. It reads the five bytes that Windows leaves out as control characters. */
    private static final String LATIN1_SPECIALS = IntStream.range(0x80, 0xa0)
            .mapToObj(code -> new String(new byte[] {(byte) code}, LATIN1.charset).replace('\ufffd', (char) code))
            .collect(joining());

    /** The most bytes that a character has. */
    final int widest;

    /** The id of the default collation. */
    final int collation;

    private final Charset charset;
    private final String collationSuffix;

    /** The other collations' ids, as the first and last of each run. */
    @SuppressWarnings("ImmutableEnumChecker") // Never written.
    private final int[] collations;

    ClientCharset(String charset, int widest, String collationSuffix, int collation, int... collations) {
        this.charset = Charset.forName(charset);
        this.widest = widest;
        this.collationSuffix = collationSuffix;
        this.collation = collation;
        this.collations = collations;
    }

    public static ClientCharset named(String name) throws SQLException {
        for (ClientCharset each : values()) {
            if (each.name().equalsIgnoreCase(name) || (each == UTF8MB3 && name.equalsIgnoreCase("utf8"))) {
                return each;
            }
        }
        throw unknown("'" + name + "'");
    }

    public static ClientCharset ofCollation(int id) throws SQLException {
        for (ClientCharset each : values()) {
            if (each.collation == id
                    || IntStream.range(0, each.collations.length / 2)
                            .anyMatch(run -> id >= each.collations[2 * run] && id <= each.collations[2 * run + 1])) {
                return each;
            }
        }
        throw unknown("of collation " + id);
    }

    private static SQLException unknown(String which) {
        return ServerError.UNKNOWN_CHARSET.of("The character set " + which + " is not supported. Use one of "
                + Stream.of(values()).map(ClientCharset::sqlName).collect(joining(", ")) + ".");
    }

    public String sqlName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String defaultCollation() {
        return this == BINARY ? sqlName() : sqlName() + "_" + collationSuffix;
    }

    public boolean isUtf8() {
        return charset.equals(UTF_8);
    }

    public String decode(byte[] bytes) {
        return decode(bytes, false);
    }

    /**
     * Decodes a statement.
     *
     * @param backslashEscapes whether a backslash takes one byte to itself, as in MySQL's strings. Clients rely on that to
     *     keep a stray lead byte from swallowing the backslash before a quote.
     */
    public String decode(byte[] bytes, boolean backslashEscapes) {
        String simple = new String(bytes, isUtf8() ? UTF_8 : US_ASCII);
        if (simple.indexOf('\ufffd') < 0) {
            return simple;
        }
        StringBuilder text = new StringBuilder(bytes.length);
        boolean escaped = false;
        for (int at = 0; at < bytes.length; ) {
            int width = escaped && !isUtf8() ? 1 : width(bytes, at);
            appendCharacter(bytes, at, width, text);
            escaped = backslashEscapes && !escaped && bytes[at] == '\\';
            at += width;
        }
        return text.toString();
    }

    /** How many bytes MySQL takes for the character here, whether or not it is assigned. */
    public int width(byte[] bytes, int at) {
        int lead = bytes[at] & 0xff;
        int next = at + 1 < bytes.length ? bytes[at + 1] & 0xff : 0;
        if (lead <= 0x80 || lead == 0xff) {
            return 1;
        } else if (isUtf8()) {
            int width = 1;
            int most = Integer.numberOfLeadingZeros(~(lead << 24));
            while (width < most && at + width < bytes.length && (bytes[at + width] & 0xc0) == 0x80) {
                width++;
            }
            return width;
        } else if (this == GB18030 && at + 3 < bytes.length && isDigit(next) && isDigit(bytes[at + 3])) {
            return bytes[at + 2] < -1 && bytes[at + 2] > Byte.MIN_VALUE ? 4 : 1;
        }
        boolean low = next >= 0x40 && next <= 0x7e;
        boolean pair = switch (this) {
            case GBK, GB18030 -> low || (next >= 0x80 && next < 0xff);
            case GB2312 -> lead >= 0xa1 && lead <= 0xf7 && next >= 0xa1 && next < 0xff;
            case BIG5 -> lead >= 0xa1 && lead <= 0xf9 && (low || (next >= 0xa1 && next < 0xff));
            default -> false;
        };
        return pair ? 2 : 1;
    }

    private static boolean isDigit(int code) {
        return code >= '0' && code <= '9';
    }

    private void appendCharacter(byte[] bytes, int at, int width, StringBuilder text) {
        int lead = bytes[at] & 0xff;
        if (lead < 0x80 || this == LATIN1) {
            text.append(lead >= 0x80 && lead < 0xa0 ? LATIN1_SPECIALS.charAt(lead - 0x80) : (char) lead);
            return;
        }
        String character = new String(bytes, at, width, charset);
        byte[] again = character.getBytes(charset);
        if (Arrays.equals(again, 0, again.length, bytes, at, at + width)) {
            text.append(character);
        } else {
            IntStream.range(at, at + width).forEach(i -> text.append((char) (RAW + (bytes[i] & 0xff))));
        }
    }

    public byte[] encode(String text) {
        if (isAscii(text) || (this != LATIN1 && !hasRawBytes(text))) {
            return text.getBytes(charset);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
        text.codePoints().forEach(code -> {
            int special = this == LATIN1 ? LATIN1_SPECIALS.indexOf(code) : -1;
            if (code < 0x80 || isRaw(code) || special >= 0) {
                bytes.write(special >= 0 ? 0x80 + special : code);
            } else {
                bytes.writeBytes(Character.toString(code).getBytes(charset));
            }
        });
        return bytes.toByteArray();
    }

    /** Whether a node that got this decoded text would not see the bytes that the client sent. */
    public boolean changesInUtf8(String text) {
        return !isAscii(text) && (!isUtf8() || hasRawBytes(text));
    }

    public static boolean hasRawBytes(String text) {
        return text.codePoints().anyMatch(ClientCharset::isRaw);
    }

    private static boolean isRaw(int code) {
        return code >= RAW && code <= RAW + 0xff;
    }

    public static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 0x7f) {
                return false;
            }
        }
        return true;
    }

    /** A literal with the bytes that the client sent for a decoded text: characters if they all are, or else binary. */
    public String literal(String text) {
        return "_" + (hasRawBytes(text) ? BINARY : this).sqlName() + " " + hex(encode(text));
    }

    public static String hex(byte[] bytes) {
        return "X'" + HexFormat.of().formatHex(bytes) + "'";
    }
}
