package io.shardjdbc.internal.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the word that a user probably meant. */
public final class Nearest {
    private static final int MOST_LISTED = 20;
    private static final int LENGTH_FOR_TWO_SLIPS = 8;

    private Nearest() {}

    /** Returns sentences that name the nearest of the choices, and all of them if they are few. */
    public static String hint(String word, Collection<String> choices) {
        String all = choices.size() > 1 && choices.size() <= MOST_LISTED
                ? " The choices are " + String.join(", ", choices) + "."
                : "";
        return choices.stream()
                .min(Comparator.comparingDouble(choice -> difference(plain(word), plain(choice))))
                .map(nearest -> "Did you mean '" + nearest + "'?" + all)
                .orElse("There are none.");
    }

    private static String plain(String word) {
        return word.toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
    }

    /** The nearest choice, if a slip of the hand could have made the word of it. Names that differ in digits are a series. */
    public static @Nullable String similar(String word, Collection<String> choices) {
        String letters = plain(word);
        int slips = letters.length() < LENGTH_FOR_TWO_SLIPS ? 1 : 2;
        return choices.stream()
                .filter(choice -> choice.replaceAll("\\D", "").equals(word.replaceAll("\\D", "")))
                .filter(choice -> distance(letters, plain(choice)) <= Math.min(slips, letters.length() - 2))
                .min(Comparator.comparingInt(choice -> distance(letters, plain(choice))))
                .orElse(null);
    }

    /** The distance for each letter, so that short choices have no head start. */
    private static double difference(String a, String b) {
        return distance(a, b) / (a.length() + b.length() + 1.0);
    }

    /** How many letters must be added, dropped, replaced or swapped with their neighbour. */
    private static int distance(String a, String b) {
        int[] before = new int[b.length() + 1];
        int[] last = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int[] row = new int[b.length() + 1];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replaced = last[j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                row[j] = Math.min(replaced, Math.min(last[j], row[j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    row[j] = Math.min(row[j], before[j - 2] + 1);
                }
            }
            before = last;
            last = row;
        }
        return last[b.length()];
    }
}
