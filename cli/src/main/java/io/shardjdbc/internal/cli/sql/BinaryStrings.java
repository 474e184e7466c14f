package io.shardjdbc.internal.cli.sql;

import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/**
 * Respells the binary values of MySQL's dumps in hexadecimal, since JDBC sends only text. mysqldump marks them with
 * {@code _binary}; mariadb-dump does not, so there the column decides. Stray bytes that are meant for a column of text
 * are left, to be rejected: they are text in another encoding, of which the server would store question marks.
 */
record BinaryStrings(ScriptLines lines, SqlSession session) {
    private static final Set<Integer> TEXT_TYPES = Set.of(Types.CHAR, Types.VARCHAR, Types.LONGVARCHAR, Types.CLOB);

    String respell(Tokens tokens) throws SQLException {
        Edits edits = new Edits(tokens);
        for (int at = 1; at < tokens.size(); at++) {
            if (tokens.is(at - 1, "_binary")) {
                respell(tokens, at, edits);
            }
        }
        TokenCursor words = new TokenCursor(tokens, 0);
        Name table = words.takeAny("INSERT", "REPLACE") && words.skipPast("INTO") ? words.name() : null;
        Span columns = words.parenthesised();
        if (table != null && words.takeAny("VALUES", "VALUE")) {
            List<Integer> types =
                    session.columnTypes(tokens.text(table.span()), columns == null ? "*" : tokens.text(columns));
            for (Span row = words.parenthesised(); row != null; row = words.take(",") ? words.parenthesised() : null) {
                List<Span> values = tokens.split(row, ",");
                for (int i = 0; i < Math.min(values.size(), types.size()); i++) {
                    if (values.get(i).size() == 1 && !TEXT_TYPES.contains(types.get(i))) {
                        respell(tokens, values.get(i).from(), edits);
                    }
                }
            }
        }
        return edits.apply();
    }

    private void respell(Tokens tokens, int at, Edits edits) {
        if (tokens.isPlainString(at) && ScriptLines.hasStrayBytes(tokens.text(at))) {
            edits.replace(Span.of(at), " X'" + HexFormat.of().formatHex(lines.encode(tokens.string(at))) + "'");
        }
    }
}
