package io.shardjdbc.internal.transfer.backup;

import io.shardjdbc.internal.error.Each;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The file that lists the SHA-256 of all others, as {@code sha256sum} does. It is written last, and so marks a finished backup. */
final class Checksums {
    static final String FILE = "SHA256SUMS";

    /** No name can lead out of the folder. */
    private static final Pattern LINE = Pattern.compile("([0-9a-f]{64})  (\\w[\\w.-]*)");

    private Checksums() {}

    static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has it", e);
        }
    }

    static String finish(MessageDigest digest) {
        return HexFormat.of().formatHex(digest.digest());
    }

    static String of(byte[] bytes) {
        return HexFormat.of().formatHex(newDigest().digest(bytes));
    }

    static String print(Map<String, String> byFile) {
        return Each.join(byFile.entrySet(), "", file -> file.getValue() + "  " + file.getKey() + "\n");
    }

    /** A line that cannot be read leaves its file without a checksum. */
    static Map<String, String> parse(String text) {
        Map<String, String> byFile = new HashMap<>();
        text.lines()
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .forEach(line -> byFile.put(line.group(2), line.group(1)));
        return byFile;
    }
}
