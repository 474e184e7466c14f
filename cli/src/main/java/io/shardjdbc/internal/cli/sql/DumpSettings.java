package io.shardjdbc.internal.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.nio.charset.Charset;
import java.sql.SQLException;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The SET statements of a dump that must not reach the nodes. Those that name an encoding describe the file, while the
 * connections must stay in UTF-8. And with GTIDs on, mysqldump has the loader turn its binary log off and take on the
 * source's history, which would keep the rows from the nodes' replicas.
 */
final class DumpSettings {
    private static final Pattern UNICODE = Pattern.compile("UTF-?8.*|UNICODE|SQL_ASCII|BINARY|DEFAULT");

    private final ScriptLines lines;
    private boolean switchesLog;

    DumpSettings(ScriptLines lines) {
        this.lines = lines;
    }

    /** Returns whether the statement is one of them, and has been dealt with. */
    boolean take(Tokens tokens) throws SQLException {
        if (!tokens.is(0, "SET")) {
            return false;
        } else if (tokens.size() == 4 && tokens.isAny(1, "client_encoding", "character_set_client")) {
            // pg_dump writes in its database's encoding, and mysqldump each view and routine in that of its author.
            lines.readAs(tokens.is(3, TokenKind.VARIABLE) ? UTF_8 : charset(tokens, 3));
            return true;
        } else if (tokens.is(1, "NAMES")
                && tokens.size() > 2
                && !charset(tokens, 2).equals(UTF_8)) {
            throw Errors.refused("In " + tokens.text(2) + ", binary values cannot be told from text."
                    + " Dump with --default-character-set=utf8mb4.");
        }
        switchesLog |= tokens.is(1, "@MYSQLDUMP_TEMP_LOG_BIN");
        return (tokens.size() == 4 && tokens.is(1, "character_set_results"))
                || tokens.is(1, "@@GLOBAL.GTID_PURGED")
                || (switchesLog && tokens.is(1, "@@SESSION.SQL_LOG_BIN"));
    }

    private static Charset charset(Tokens tokens, int at) throws SQLException {
        String name = (tokens.isPlainString(at) ? tokens.string(at) : tokens.text(at)).toUpperCase(Locale.ROOT);
        if (UNICODE.matcher(name).matches()) {
            return UTF_8;
        }
        String standard = name.equals("LATIN1") && tokens.syntax().has(Feature.LATIN1_IS_CP1252)
                ? "cp1252"
                : name.replaceFirst("^WIN", "cp")
                        .replace("ISO_8859_", "ISO-8859-")
                        .replace("KOI8", "KOI8-");
        try {
            return Charset.forName(standard);
        } catch (IllegalArgumentException unknown) {
            throw Errors.refused("The encoding " + name + " cannot be read. Dump in UTF-8.");
        }
    }
}
