package io.shardjdbc.it.placement;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/**
 * Makes the tables of the text folds. The shipped ones decide where rows are, so they are never
 * replaced: this records how they came about, and is the way to add one for a new collation.
 *
 * <p>Arguments: the URL of a MariaDB database with a login, {@code allkeys.txt} of UCA 9.0.0, and a folder. The
 * shipped tables are in {@code rules/src/main/resources/io/shardjdbc/internal/rules/fold}.
 */
final class FoldTableWriter {
    private static final int PRIVATE_USE = 0xF0000;

    private final Weights weights;

    /** The character that stands for each weight. */
    private final Map<Integer, Integer> spellings = new HashMap<>();

    /** Weights that are replaced by others, or by none, so that contractions need no rule of their own. */
    private final Map<Integer, List<Integer>> dissolved = new HashMap<>();

    private FoldTableWriter(Weights weights) {
        this.weights = weights;
        weights.characters().forEach((character, weight) -> {
            if (weight.size() == 1) {
                spellings.merge(weight.get(0), character, FoldTableWriter::plainer);
            }
        });
        weights.contractions().forEach(this::dissolve);
        weights.contractions().forEach((text, weight) -> {
            if (!expand(weight).equals(expand(separately(text)))) {
                throw new IllegalStateException("The contraction " + hex(text) + " is not covered");
            }
        });
    }

    public static void main(String[] arguments) throws IOException, SQLException {
        Path folder = Path.of(arguments[2]);
        try (Connection mariaDb = DriverManager.getConnection(arguments[0])) {
            Map<String, String> collations = Map.of(
                    "general", "utf8mb4_general_ci",
                    "latin1", "latin1_swedish_ci",
                    "uca_400", "utf8mb4_unicode_ci",
                    "uca_520", "utf8mb4_unicode_520_ci",
                    "uca_1400", "utf8mb4_uca1400_ai_ci");
            for (Map.Entry<String, String> fold : collations.entrySet()) {
                FoldTableWriter writer = new FoldTableWriter(Weights.of(mariaDb, fold.getValue()));
                write(folder, fold.getKey(), "the weights of " + fold.getValue(), writer::fold);
            }
            Map<Integer, Integer> lowerCase = lowerCase(mariaDb);
            write(folder, "standard", "Unicode 14's letter cases and decompositions", c -> standard(c, lowerCase));
        }
        FoldTableWriter writer = new FoldTableWriter(Weights.of(Path.of(arguments[1])));
        write(
                folder,
                "uca_900",
                "allkeys.txt of UCA 9.0.0, (c) Unicode, Inc., under the Unicode License",
                writer::fold);
    }

    /** Prefers printable ASCII, then the first character, and its lower case to itself. */
    private static int plainer(int first, int later) {
        boolean control = first < ' ' || first == 0x7F;
        return (control && later >= ' ' && later <= '~') || Character.toLowerCase(first) == later ? later : first;
    }

    private void dissolve(String text, List<Integer> together) {
        List<Integer> joined = expand(together);
        List<Integer> parts = expand(separately(text));
        if (joined.equals(parts)) {
            return;
        } else if (joined.size() == 1 && !parts.contains(joined.get(0))) {
            // A letter of its own, such as the Cyrillic short I: it becomes its parts.
            dissolved.put(joined.get(0), parts);
        } else if (joined.size() == 1) {
            // The middle dot, which weighs nothing after an L.
            dissolved.put(parts.get(parts.size() - 1), List.of());
        } else {
            // A Thai or Lao vowel, which changes places with the consonant after it.
            dissolved.put(parts.get(0), List.of());
        }
    }

    private List<Integer> separately(String text) {
        return text.codePoints().boxed().flatMap(c -> weights.of(c).stream()).toList();
    }

    private List<Integer> expand(List<Integer> some) {
        List<Integer> all = new ArrayList<>();
        some.forEach(
                weight -> all.addAll(dissolved.containsKey(weight) ? expand(dissolved.get(weight)) : List.of(weight)));
        return all;
    }

    private String fold(int character) {
        StringBuilder folded = new StringBuilder();
        for (int weight : expand(weights.of(character))) {
            int spelling = weight < 0 ? ~weight : spellings.getOrDefault(weight, PRIVATE_USE + weight % 0x10000);
            folded.append(isSyllable(spelling) ? letters(spelling) : Character.toString(spelling));
        }
        return folded.toString();
    }

    private String letters(int syllable) {
        String letters = Normalizer.normalize(Character.toString(syllable), Normalizer.Form.NFD);
        return letters.codePoints().mapToObj(this::fold).collect(Collectors.joining());
    }

    /** The server knows the letters of Unicode 14, which Java 17 does not. */
    private static Map<Integer, Integer> lowerCase(Connection mariaDb) throws SQLException {
        Map<Integer, Integer> lowerCase = new HashMap<>();
        try (Statement statement = mariaDb.createStatement();
                ResultSet rows = statement.executeQuery("SELECT seq, LOWER(c COLLATE utf8mb4_uca1400_ai_ci) FROM "
                        + Weights.CHARACTERS + " WHERE seq < 0x20000")) {
            while (rows.next()) {
                lowerCase.put(rows.getInt(1), rows.getString(2).codePointAt(0));
            }
        }
        return lowerCase;
    }

    private static String standard(int character, Map<Integer, Integer> lowerCase) {
        int lower = Character.toLowerCase(Character.toUpperCase(lowerCase.getOrDefault(character, character)));
        String parts = Normalizer.normalize(Character.toString(lower), Normalizer.Form.NFD);
        String bare = parts.replaceAll("[\\x{300}-\\x{36F}]", "");
        if (bare.equals(parts)) {
            return Character.toString(lower);
        }
        return bare.codePoints().mapToObj(c -> standard(c, lowerCase)).collect(Collectors.joining());
    }

    private static void write(Path folder, String name, String origin, IntFunction<String> fold) throws IOException {
        List<String> lines = new ArrayList<>();
        lines.add("# Generated by FoldTableWriter from " + origin + ".");
        lines.add("# Rows are stored by this table. Never change it.");
        int first = 0;
        while (first <= Character.MAX_CODE_POINT) {
            String folded = fold.apply(first);
            int last = first;
            if (!isSyllable(first) && !folded.equals(Character.toString(first))) {
                while (last < Character.MAX_CODE_POINT && fold.apply(last + 1).equals(folded)) {
                    last++;
                }
                String run = last == first ? "%X".formatted(first) : "%X-%X".formatted(first, last);
                lines.add((run + " " + hex(folded)).strip());
            }
            first = last + 1;
        }
        Files.write(folder.resolve(name + ".txt"), lines);
    }

    /** The reader of the tables takes these apart by arithmetic. */
    private static boolean isSyllable(int character) {
        return character >= 0xAC00 && character <= 0xD7A3;
    }

    private static String hex(String text) {
        return text.codePoints().mapToObj("%X"::formatted).collect(Collectors.joining(" "));
    }
}
