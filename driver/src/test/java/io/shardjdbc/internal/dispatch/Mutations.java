package io.shardjdbc.internal.dispatch;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Makes texts from a seed: real statements that have been damaged, their words in any order, and noise. */
final class Mutations {
    private static final Pattern PIECE = Pattern.compile("\\s*(\\w+|\\S)");
    private static final String NOISE = "0159..eExb_$$@?'\"`\\/*!-+#:;,()[]{}<>=&| \n\0UN\u00e9\ud83d";

    private final Random random;
    private final List<List<String>> statements;

    Mutations(long seed, List<String> statements) {
        this.random = new Random(seed);
        this.statements = statements.stream()
                .map(sql -> PIECE.matcher(sql).results().map(MatchResult::group).toList())
                .toList();
    }

    String next() {
        int kind = random.nextInt(10);
        if (kind == 0) {
            return noise(30);
        }
        List<String> pieces = new ArrayList<>(statement());
        for (int changes = kind == 1 ? 30 : 1 + random.nextInt(3); changes > 0 && !pieces.isEmpty(); changes--) {
            List<String> part = part(pieces);
            switch (random.nextInt(8)) {
                case 0, 1 -> part.clear();
                case 2 -> part.addAll(part(statement()));
                case 3 -> part.set(0, " " + part(statement()).get(0));
                case 4 -> part.add(noise(3));
                case 5 ->
                    pieces.subList(random.nextInt(pieces.size()), pieces.size()).clear();
                case 6 -> part.set(0, part.get(0).replaceFirst("\\w+", "()"));
                default -> part.add(String.join("", part).repeat(random.nextInt(300) == 0 ? 3000 : 1));
            }
        }
        String text = String.join("", pieces);
        return text.substring(0, Math.min(text.length(), 50_000));
    }

    private List<String> statement() {
        return statements.get(random.nextInt(statements.size()));
    }

    private List<String> part(List<String> pieces) {
        int from = random.nextInt(pieces.size());
        return pieces.subList(from, Math.min(pieces.size(), from + 1 + random.nextInt(random.nextBoolean() ? 1 : 6)));
    }

    private String noise(int most) {
        StringBuilder text = new StringBuilder();
        random.ints(1 + random.nextInt(most), 0, NOISE.length()).forEach(at -> text.append(NOISE.charAt(at)));
        return text.toString();
    }
}
