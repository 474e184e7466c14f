package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a statement's {@code shard:} and {@code mycat:} comments ask for. */
public record Hints(
        Access reads, boolean withDeleted, @Nullable String once) {
    private static final Hints NONE = new Hints(Access.READ, false, null);
    private static final Pattern HINT =
            Pattern.compile("(?i)\\G(primary|replica|with-deleted|once\\s*=\\s*'([^']*+(?:''[^']*+)*+)')(?:[\\s,]+|$)");

    private static final Pattern MYCAT = Pattern.compile("(?is)mycat:\\s*(\\w*)\\s*=?\\s*(.*)");

    static Hints of(Tokens tokens) throws SQLException {
        Hints hints = NONE;
        for (String comment : tokens.hints()) {
            Matcher myCat = MYCAT.matcher(comment);
            if (myCat.matches()) {
                hints = hints.with(translated(myCat.group(1), myCat.group(2)), null);
                continue;
            }
            Matcher hint = HINT.matcher(comment);
            int end = 0;
            while (hint.find()) {
                hints = hints.with(hint.group(1).toLowerCase(Locale.ROOT), hint.group(2));
                end = hint.end();
            }
            if (end == 0 || end < comment.length()) {
                throw malformed(
                        "\"" + comment.substring(end).split("=", 2)[0].strip() + "\" is not a well-formed hint");
            }
        }
        return hints;
    }

    /** MyCat's other hints send a statement to chosen nodes. To pass over one would run it on all of them. */
    private static String translated(String kind, String value) throws SQLException {
        if (kind.equalsIgnoreCase("db_type") && value.matches("(?i)master|slave")) {
            return value.equalsIgnoreCase("master") ? "primary" : "replica";
        }
        throw Errors.refused("Of MyCat's hints only db_type=master and db_type=slave are followed, and this statement"
                + " has mycat:" + kind + ". Remove it, and choose the rows by a condition on the shard key; or connect"
                + " to the node itself.");
    }

    private Hints with(String name, @Nullable String token) throws SQLException {
        if (name.equals("with-deleted")) {
            return new Hints(reads, true, once);
        }
        if (token == null ? reads != Access.READ : once != null) {
            throw malformed("Two hints contradict or repeat each other");
        }
        return token == null
                ? new Hints(name.equals("primary") ? Access.PRIMARY : Access.REPLICA, withDeleted, once)
                : new Hints(reads, withDeleted, token.replace("''", "'"));
    }

    private static SQLException malformed(String what) {
        return Errors.of(what + ". The hints are primary, replica, with-deleted and once='TOKEN'.", "42000", 0);
    }
}
