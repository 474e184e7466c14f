package io.shardjdbc.internal.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Finds the word that a user probably meant. */
public final class Nearest {
    private static final int MOST_LISTED = 20;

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

    /** Levenshtein's distance for each letter, so that short choices have no head start. */
    private static double difference(String a, String b) {
        int[] row = new int[b.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()] / (a.length() + b.length() + 1.0);
    }
}
