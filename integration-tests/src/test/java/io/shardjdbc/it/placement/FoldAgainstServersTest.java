package io.shardjdbc.it.placement;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.rules.TextFold;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.TestedEngines;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Lets a server sort many strings into groups of equals, and checks that each group folds to one text. */
class FoldAgainstServersTest {
    /** Expansions, contractions, ignorables, kinds of space, and letters that collations disagree about. */
    private static final int[] AWKWARD =
            "sSßaAeæÆäåøoöuüyiIıİlLŀ· \u00A0\t\u200B\u0301\u0306\u0308ийσςΣเกำ\u0E4Dา𝐀😀\uFFFD가\u1100\u1161ｶかがﬁf1①²[\\"
                    .codePoints()
                    .toArray();

    private static final int ROWS_PER_INSERT = 2000;

    private static final List<String> COMMON_COLLATIONS = List.of(
            "utf8mb4_general_ci",
            "utf8mb4_unicode_ci",
            "utf8mb4_unicode_520_ci",
            "utf8mb4_bin",
            "utf8mb3_general_ci",
            "utf8mb3_general_mysql500_ci",
            "utf8mb3_unicode_ci",
            "latin1_swedish_ci",
            "latin1_general_ci",
            "ascii_general_ci");

    static Stream<Arguments> collations() {
        return Stream.concat(
                        collations(
                                Engine.MARIADB,
                                "utf8mb4_uca1400_ai_ci",
                                "utf8mb4_uca1400_nopad_as_ci",
                                "utf8mb4_uca1400_ai_cs"),
                        collations(
                                Engine.MYSQL,
                                "utf8mb4_0900_ai_ci",
                                "utf8mb4_0900_as_ci",
                                "utf8mb4_0900_as_cs",
                                "utf8mb4_0900_bin"))
                .filter(TestedEngines::includes);
    }

    private static Stream<Arguments> collations(Engine engine, String... own) {
        return Stream.concat(Stream.of(own), COMMON_COLLATIONS.stream()).map(name -> Arguments.of(engine, name));
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("collations")
    void whatTheMySqlFamilyCallsEqualFoldsAlike(Engine engine, String collation) throws SQLException {
        String charset = collation.substring(0, collation.indexOf('_'));
        String ranks = ("SELECT s, DENSE_RANK() OVER (ORDER BY CONVERT(s USING %s) COLLATE %s) FROM strings"
                        + " WHERE HEX(s) = HEX(CONVERT(CONVERT(s USING %1$s) USING utf8mb4))")
                .formatted(charset, collation);
        assertGroupsFoldAlike(
                engine,
                "VARCHAR(20) COLLATE utf8mb4_bin",
                ranks,
                (engine.isMySql() ? TextFold.ofMySqlCollation(collation) : TextFold.ofMariaDbCollation(collation))
                        .orElseThrow());
    }

    /** {@code citext} compares the lower case of its values, and {@code char} ignores trailing spaces. */
    @Test
    void whatPostgresCallsEqualFoldsAlike() throws SQLException {
        String ranks = "SELECT s, DENSE_RANK() OVER (ORDER BY LOWER(s)::bpchar COLLATE \"C\") FROM strings";
        assertGroupsFoldAlike(Engine.POSTGRESQL, "TEXT", ranks, TextFold.STANDARD);
    }

    @Test
    void whatH2CallsEqualFoldsAlike() throws SQLException {
        assertGroupsFoldAlike(
                Engine.H2,
                "VARCHAR_IGNORECASE",
                "SELECT s, DENSE_RANK() OVER (ORDER BY s) FROM strings",
                TextFold.STANDARD);
    }

    private static void assertGroupsFoldAlike(Engine engine, String type, String ranks, TextFold fold)
            throws SQLException {
        try (Database database = Server.shared(engine).createDatabase();
                Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            Sql.execute(connection, "CREATE TABLE strings (s " + type + ")");
            insert(connection, strings());
            Map<Long, String> firstOfRank = new HashMap<>();
            List<String> apart = new ArrayList<>();
            int equals = 0;
            try (ResultSet rows = statement.executeQuery(ranks)) {
                while (rows.next()) {
                    String text = rows.getString(1);
                    String first = firstOfRank.putIfAbsent(rows.getLong(2), text);
                    if (first != null && !first.equals(text)) {
                        equals++;
                        if (!fold.apply(first).equals(fold.apply(text))) {
                            apart.add(hex(first) + " = " + hex(text));
                        }
                    }
                }
            }
            // The one collation here that compares bytes and does not pad.
            boolean exact = ranks.contains("utf8mb4_0900_bin");
            assertThat(equals)
                    .as("different strings that the server calls equal")
                    .matches(count -> exact ? count == 0 : count > 50);
            assertThat(apart).isEmpty();
        }
    }

    /** Every character that has a case or a decomposition, in each of its forms, and random awkward strings. */
    private static List<String> strings() {
        List<String> strings = new ArrayList<>();
        IntStream.range(1, 0x30000)
                .filter(c -> Character.getType(c) != Character.SURROGATE && Character.isDefined(c))
                .filter(c -> c < 0x3400
                        || Character.getType(c) != Character.OTHER_LETTER
                        || c % 50 == 0
                        || (c >= 0xF900 && c < 0x10000))
                .filter(c -> Character.getType(c) != Character.PRIVATE_USE)
                .mapToObj(Character::toString)
                .forEach(text -> strings.addAll(List.of(
                        text, Normalizer.normalize(text, Normalizer.Form.NFKD), text.toUpperCase(Locale.ROOT))));
        Random random = new Random(5);
        for (int i = 0; i < 12_000; i++) {
            int[] text = random.ints(1 + random.nextInt(3), 0, AWKWARD.length)
                    .map(at -> AWKWARD[at])
                    .toArray();
            strings.add(new String(text, 0, text.length));
        }
        return strings.stream().distinct().toList();
    }

    private static void insert(Connection connection, List<String> strings) throws SQLException {
        for (int from = 0; from < strings.size(); from += ROWS_PER_INSERT) {
            List<String> some = strings.subList(from, Math.min(strings.size(), from + ROWS_PER_INSERT));
            String values = String.join(", ", Collections.nCopies(some.size(), "(?)"));
            try (PreparedStatement insert = connection.prepareStatement("INSERT INTO strings VALUES " + values)) {
                for (int i = 0; i < some.size(); i++) {
                    insert.setString(i + 1, some.get(i));
                }
                insert.executeUpdate();
            }
        }
    }

    private static List<String> hex(String text) {
        return text.codePoints().mapToObj(Integer::toHexString).toList();
    }
}
