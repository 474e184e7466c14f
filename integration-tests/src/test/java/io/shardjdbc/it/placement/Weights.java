package io.shardjdbc.it.placement;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The primary weights of a collation. A weight that merely encodes a code point is its complement.
 *
 * @param characters without those that weigh as themselves
 * @param contractions sequences that may not weigh the same as their characters do one by one
 */
record Weights(Map<Integer, List<Integer>> characters, Map<String, List<Integer>> contractions) {
    private static final Pattern PRIMARY = Pattern.compile("\\[[.*](\\p{XDigit}{4})");

    /** Every character, as the column {@code c} beside its number {@code seq}. */
    static final String CHARACTERS = "(SELECT seq, CONVERT(CHAR(seq USING utf32) USING utf8mb4) c FROM seq_0_to_1114111"
            + " WHERE seq NOT BETWEEN 0xD800 AND 0xDFFF) characters";

    static Weights of(Connection mariaDb, String collation) throws SQLException {
        String charset = collation.substring(0, collation.indexOf('_'));
        Weights weights = new Weights(new TreeMap<>(), new LinkedHashMap<>());
        String query = "SELECT seq, HEX(WEIGHT_STRING(CONVERT(c USING %s) COLLATE %s)) FROM %s WHERE HEX(c) ="
                + " HEX(CONVERT(CONVERT(c USING %1$s) USING utf8mb4))";
        try (Statement statement = mariaDb.createStatement();
                ResultSet rows = statement.executeQuery(query.formatted(charset, collation, CHARACTERS))) {
            boolean oneWeightEach = collation.contains("general") || charset.equals("latin1");
            while (rows.next()) {
                String hex = rows.getString(2);
                weights.put(rows.getInt(1), oneWeightEach ? List.of(Integer.parseInt(hex, 16)) : split(hex));
            }
        }
        if (collation.contains("uca1400")) {
            weights.findContractions(mariaDb, collation);
        }
        return weights;
    }

    /** Reads the Unicode Consortium's {@code allkeys.txt}. */
    static Weights of(Path allKeys) throws IOException {
        Weights weights = new Weights(new TreeMap<>(), new LinkedHashMap<>());
        for (String line : Files.readAllLines(allKeys)) {
            if (line.matches("\\p{XDigit}.*;.*")) {
                int[] key = Pattern.compile(" ")
                        .splitAsStream(line.substring(0, line.indexOf(';')).strip())
                        .mapToInt(hex -> Integer.parseInt(hex, 16))
                        .toArray();
                List<Integer> primaries = split(PRIMARY.matcher(line)
                        .results()
                        .map(found -> found.group(1))
                        .filter(weight -> !weight.equals("0000"))
                        .reduce("", String::concat));
                if (key.length == 1) {
                    weights.put(key[0], primaries);
                } else {
                    weights.contractions.put(new String(key, 0, key.length), primaries);
                }
            }
        }
        return weights;
    }

    List<Integer> of(int character) {
        return characters.getOrDefault(character, List.of(~character));
    }

    private void put(int character, List<Integer> weights) {
        if (!weights.equals(List.of(~character))) {
            characters.put(character, weights);
        }
    }

    /** Tries every pair from one block, every letter before an accent or a middle dot, and every decomposition. */
    private void findContractions(Connection mariaDb, String collation) throws SQLException {
        String weigh = "WEIGHT_STRING(CONVERT(%s USING utf8mb4) COLLATE " + collation + ")";
        String differing =
                ("SELECT CONVERT(%s USING utf8mb4), HEX(%s) FROM (SELECT x.seq a, x.seq DIV 256 * 256 + y.seq b"
                                + " FROM seq_0_to_73727 x, seq_0_to_255 y WHERE x.seq < 0x3400 OR x.seq BETWEEN 0xA000 AND 0xABFF"
                                + " OR x.seq >= 0xFB00 UNION ALL SELECT x.seq, y.seq FROM seq_0_to_1327 x, seq_183_to_903 y) pairs"
                                + " WHERE a > 0 AND %2$s <> CONCAT(%s, %s)")
                        .formatted(
                                "CONCAT(CHAR(a USING utf32), CHAR(b USING utf32))",
                                weigh.formatted("CONCAT(CHAR(a USING utf32), CHAR(b USING utf32))"),
                                weigh.formatted("CHAR(a USING utf32)"),
                                weigh.formatted("CHAR(b USING utf32)"));
        try (Statement statement = mariaDb.createStatement();
                ResultSet rows = statement.executeQuery(differing)) {
            while (rows.next()) {
                contractions.put(rows.getString(1), split(rows.getString(2)));
            }
        }
        try (PreparedStatement statement = mariaDb.prepareStatement("SELECT HEX(" + weigh.formatted("?") + ")")) {
            for (int character : characters.keySet()) {
                String parts = Normalizer.normalize(Character.toString(character), Normalizer.Form.NFKD);
                if (parts.codePointCount(0, parts.length()) > 2) {
                    statement.setString(1, parts);
                    try (ResultSet row = statement.executeQuery()) {
                        row.next();
                        contractions.put(parts, split(row.getString(1)));
                    }
                }
            }
        }
    }

    /** Splits weights of two bytes each; one from FB00 up and the next are a pair that stands for one character. */
    private static List<Integer> split(String hex) {
        List<Integer> weights = new ArrayList<>();
        for (int i = 0; i < hex.length(); i += 4) {
            int weight = Integer.parseInt(hex, i, i + 4, 16);
            if (weight >> 8 == 0xFB && i + 8 <= hex.length()) {
                i += 4;
                int code = ((weight & 0x3F) << 15) | (Integer.parseInt(hex, i, i + 4, 16) & 0x7FFF);
                weight = weight >= 0xFB40 ? ~code : code + 0x10000;
            }
            weights.add(weight);
        }
        return List.copyOf(weights);
    }
}
