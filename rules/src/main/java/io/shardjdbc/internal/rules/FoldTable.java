package io.shardjdbc.internal.rules;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.shardjdbc.rules.TextFold;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What one fold puts in place of each character. A line of its file has, in hexadecimal, a code point
 * or a run {@code first-last}, then the code points that replace it, if any. Unlisted characters stay.
 */
public final class FoldTable {
    private static final Map<TextFold, FoldTable> LOADED = new ConcurrentHashMap<>();

    private static final int FIRST_SYLLABLE = 0xAC00;
    private static final int LAST_SYLLABLE = 0xD7A3;
    private static final int VOWELS = 21;
    private static final int FINALS = 28;

    private final int[] firsts;
    private final int[] lasts;
    private final String[] replacements;

    private FoldTable(List<String> lines) {
        firsts = new int[lines.size()];
        lasts = new int[lines.size()];
        replacements = new String[lines.size()];
        for (int i = 0; i < lines.size(); i++) {
            String[] fields = lines.get(i).split(" ", -1);
            String[] run = fields[0].split("-", -1);
            firsts[i] = Integer.parseInt(run[0], 16);
            lasts[i] = Integer.parseInt(run[run.length - 1], 16);
            StringBuilder replacement = new StringBuilder();
            for (int field = 1; field < fields.length; field++) {
                replacement.appendCodePoint(Integer.parseInt(fields[field], 16));
            }
            replacements[i] = replacement.toString();
        }
    }

    public static FoldTable of(TextFold fold) {
        return LOADED.computeIfAbsent(fold, FoldTable::read);
    }

    private static FoldTable read(TextFold fold) {
        String name = "fold/" + fold.name().toLowerCase(Locale.ROOT) + ".txt";
        try (InputStream file = Objects.requireNonNull(FoldTable.class.getResourceAsStream(name), name)) {
            return new FoldTable(new String(file.readAllBytes(), US_ASCII)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String apply(String text) {
        StringBuilder folded = new StringBuilder(text.length());
        text.codePoints().forEach(character -> {
            if (character >= FIRST_SYLLABLE && character <= LAST_SYLLABLE) {
                appendLetters(folded, character - FIRST_SYLLABLE);
            } else {
                append(folded, character);
            }
        });
        return folded.toString();
    }

    /** Some collations call a Hangul syllable equal to its letters. Arithmetic saves 11,172 lines. */
    private void appendLetters(StringBuilder folded, int syllable) {
        append(folded, 0x1100 + syllable / (VOWELS * FINALS));
        append(folded, 0x1161 + syllable / FINALS % VOWELS);
        if (syllable % FINALS != 0) {
            append(folded, 0x11A7 + syllable % FINALS);
        }
    }

    private void append(StringBuilder folded, int character) {
        int found = Arrays.binarySearch(firsts, character);
        int line = found >= 0 ? found : -found - 2;
        if (line >= 0 && character <= lasts[line]) {
            folded.append(replacements[line]);
        } else {
            folded.appendCodePoint(character);
        }
    }
}
