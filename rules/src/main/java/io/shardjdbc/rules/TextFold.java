package io.shardjdbc.rules;

import io.shardjdbc.internal.rules.FoldTable;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns all the strings that a collation calls equal into one string.
 *
 * <p>Each family of collations has a fold of its own, because no single one can serve them all:
 * {@code general_ci} calls every two characters beyond U+FFFF equal, while the later ones call bold
 * U+1D400 an A and U+1D401 a B. All folds agree on printable ASCII, which they put in lower case.
 *
 * <p>A fold decides where rows are stored. Its table is shipped, and must never change.
 */
public enum TextFold {
    /** Leaves text as it is. */
    EXACT,
    /** Letter case, accents and trailing spaces; for columns that compare exactly or ignore only case. */
    STANDARD,
    /** {@code utf8mb4_general_ci}. */
    GENERAL,
    /** {@code latin1_swedish_ci}. */
    LATIN1,
    /** {@code utf8mb4_unicode_ci}. */
    UCA_400,
    /** {@code utf8mb4_unicode_520_ci}. */
    UCA_520,
    /** MySQL's {@code utf8mb4_0900_ai_ci} and its stricter kin. */
    UCA_900,
    /** MariaDB's {@code utf8mb4_uca1400_ai_ci} and its stricter kin. */
    UCA_1400;

    private static final Pattern UNICODE = Pattern.compile("(?:utf8|utf8mb3|utf8mb4|ucs2|utf16|utf32)_(.*)");

    /** Returns the fold for a collation of MySQL, or nothing if none covers it. */
    public static Optional<TextFold> ofMySqlCollation(String collation) {
        String name = collation.toLowerCase(Locale.ROOT).replace("_nopad", "");
        if (name.endsWith("_bin")) {
            return Optional.of(STANDARD);
        }
        Matcher unicode = UNICODE.matcher(name);
        return Optional.ofNullable(
                switch (unicode.matches() ? unicode.group(1) : name) {
                    case "binary", "ascii_general_ci", "latin1_general_ci", "latin1_general_cs" -> STANDARD;
                    case "general_ci", "general_mysql500_ci" -> GENERAL;
                    case "latin1_swedish_ci" -> LATIN1;
                    case "unicode_ci" -> UCA_400;
                    case "unicode_520_ci" -> UCA_520;
                    case "0900_ai_ci", "0900_as_ci", "0900_as_cs" -> UCA_900;
                    case "uca1400_ai_ci", "uca1400_ai_cs", "uca1400_as_ci", "uca1400_as_cs" -> UCA_1400;
                    default -> null;
                });
    }

    /** Returns the fold for a collation of MariaDB, where the 0900 names stand for its own 1400 collations. */
    public static Optional<TextFold> ofMariaDbCollation(String collation) {
        return ofMySqlCollation(collation).map(fold -> fold == UCA_900 ? UCA_1400 : fold);
    }

    /** Returns the folded text. */
    public String apply(String text) {
        if (this == EXACT) {
            return text;
        }
        String folded = isPrintableAscii(text)
                ? text.toLowerCase(Locale.ROOT)
                : FoldTable.of(this).apply(text);
        int end = folded.length();
        while (end > 0 && folded.charAt(end - 1) == ' ') {
            end--;
        }
        return folded.substring(0, end);
    }

    private static boolean isPrintableAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return true;
    }
}
